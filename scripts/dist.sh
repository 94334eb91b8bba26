#!/bin/sh
# Builds an archive for each of $TARGETS into dist/, with their checksums.
# The Go tool stamps the version from git; $VERSION overrides it.
set -eu
cd "$(dirname "$0")/.."

targets=${TARGETS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64}
case $targets in *windows*)
	command -v zip >/dev/null || { echo "zip was not found; install it, or leave Windows out of TARGETS" >&2 && exit 1; } ;;
esac

rm -rf dist
mkdir -p dist/stage/testdata/recordings
cp -R README.md CHANGELOG.md checks.toml.example checks.schema.json docs dist/stage/
cp testdata/recordings/README.md dist/stage/testdata/recordings/ # the manual links to it

for target in $targets; do
	os=${target%/*} arch=${target#*/}
	program=verify$(GOOS=$os go env GOEXE)
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch \
		go build -trimpath -buildvcs="${BUILDVCS:-auto}" -ldflags "-s -w -X main.release=${VERSION:-}" -o "dist/stage/$program" ./cmd/verify
	stamped=$(go version -m "dist/stage/$program" | awk '$1 == "mod" { gsub(/[()]/, "", $3); print $3 }')
	name=verify_${VERSION:-$stamped}_${os}_$arch

	mv dist/stage "dist/$name"
	if [ "$os" = windows ]; then
		(cd dist && zip -qr "$name.zip" "$name")
	else
		tar -C dist -czf "dist/$name.tar.gz" "$name"
	fi
	mv "dist/$name" dist/stage
	rm "dist/stage/$program"
	echo "Built $name"
done
rm -r dist/stage

cd dist
if command -v sha256sum >/dev/null; then
	sha256sum verify_* >SHA256SUMS
else
	shasum -a 256 verify_* >SHA256SUMS
fi
