#!/bin/sh
# Runs e2e/windows under Wine. The first argument is a folder for Wine's files, and the rest go to the tests.
set -eu
for program in wine x86_64-w64-mingw32-gcc; do
	command -v $program >/dev/null || {
		echo "$program is missing; on Debian: apt-get install wine wine64 gcc-mingw-w64-x86-64-win32" >&2
		exit 1
	}
done
mkdir -p "$1"
dir=$(cd "$1" && pwd)
shift
# The overrides keep Wine from offering to download Mono and Gecko.
export WINEPREFIX="$dir/prefix" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
# Wine's services would outlive the tests. This ends only those of the prefix.
trap 'wineserver -k || true' EXIT

# Go's runtime needs ProcessPrng, which Wine 8 lacks.
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -f "$library" ]; then
	wine wineboot --init
	[ -f "$library" ] || x86_64-w64-mingw32-gcc -shared -o "$library" -x c - -ladvapi32 <<-'END'
		unsigned char SystemFunction036(void *, unsigned long);
		__declspec(dllexport) int ProcessPrng(void *to, unsigned long long size) { return SystemFunction036(to, size); }
	END
fi
rm -rf "$WINEPREFIX"/drive_c/users/*/Temp/verify-* # under Wine 8, verify cannot delete a tree

export GOOS=windows GOARCH=amd64 CGO_ENABLED=0
go build -buildvcs=false -o "$dir/verify.exe" ./cmd/verify
go test -tags e2e,wine -ldflags=-checklinkname=0 -c -o "$dir/windows.test.exe" ./e2e/windows
wine "$dir/windows.test.exe" -test.v -test.timeout 5m -verify "Z:$dir/verify.exe" "$@"
