#!/bin/sh
# Checks for a browser for the demo and the tests. On Debian it installs one, and
# elsewhere it prints the command. verify itself never installs one.
set -eu

for browser in "${VERIFY_BROWSER:-}" chromium-headless-shell chrome-headless-shell chromium chromium-browser \
	google-chrome google-chrome-stable microsoft-edge \
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" \
	"/Applications/Chromium.app/Contents/MacOS/Chromium" \
	"/c/Program Files/Google/Chrome/Application/chrome.exe" \
	"/c/Program Files (x86)/Microsoft/Edge/Application/msedge.exe"; do
	if [ -n "$browser" ] && command -v "$browser" >/dev/null; then
		exit 0
	fi
done

case "$(uname -s) $(sed -n 's/^ID=//p' /etc/os-release 2>/dev/null | tr -d '"')" in
*debian) command= ;;
Darwin*) command="brew install --cask google-chrome" ;;
*ubuntu) command="sudo snap install chromium" ;;
*fedora) command="sudo dnf install chromium" ;;
*arch) command="sudo pacman -S chromium" ;;
*alpine) command="apk add chromium" ;;
MINGW* | MSYS*) command="winget install Google.Chrome" ;;
*) command="export VERIFY_BROWSER=/path/to/chrome" ;;
esac
if [ -n "$command" ]; then
	echo "No browser was found. Run: $command" >&2
	exit 1
fi

echo "No browser was found, so Debian's chromium-headless-shell is being installed." >&2
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium-headless-shell fonts-dejavu-core
