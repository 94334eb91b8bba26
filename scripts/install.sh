#!/bin/sh
# Installs verify into $PREFIX/bin, or else where `go install` puts programs.
# The Go tool stamps the version from git; $VERSION overrides it.
set -eu
cd "$(dirname "$0")/.."

if [ -n "${PREFIX:-}" ]; then
	case $PREFIX in "~"/*) PREFIX=$HOME/${PREFIX#??} ;; esac
	mkdir -p "$PREFIX/bin"
	GOBIN=$(cd "$PREFIX/bin" && pwd)
	export GOBIN
fi
CGO_ENABLED=0 go install -trimpath -buildvcs="${BUILDVCS:-auto}" -ldflags "-s -w -X main.release=${VERSION:-}" ./cmd/verify

program=$(go list -buildvcs=false -f '{{.Target}}' ./cmd/verify)
echo "Installed $("$program" --version) as $program"
found=$(command -v verify || true)
if [ -z "$found" ]; then
	echo "Hooks look for it on PATH. Add its folder: export PATH=\"$(dirname "$program"):\$PATH\""
elif ! cmp -s "$found" "$program"; then
	echo "Another verify comes first on PATH: $found"
fi
