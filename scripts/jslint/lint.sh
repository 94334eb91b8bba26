#!/bin/sh
# Checks the project's JavaScript with tsc and eslint, which it installs in the
# folder that it is given. They run on a copy there, where imports resolve.
set -eu
cd "$(dirname "$0")/../.."
tools=$1

mkdir -p "$tools"
if ! cmp -s scripts/jslint/package.json "$tools/installed.json"; then
	cp scripts/jslint/package.json "$tools"
	(cd "$tools" && npm install --ignore-scripts --no-package-lock --silent && cp package.json installed.json)
fi

copy=$(mktemp -d "$tools/copy.XXXXXX")
trap 'rm -rf "$copy"' EXIT
cp scripts/jslint/*.js scripts/jslint/*.json "$copy"
find checks e2e internal -name node_modules -prune -o \( -name '*.js' -o -name '*.jsx' \) -print | tar -cf - -T - | tar -xf - -C "$copy"

cd "$copy"
../node_modules/.bin/tsc -p tsconfig.page.json
../node_modules/.bin/tsc -p tsconfig.node.json
../node_modules/.bin/eslint --max-warnings 0 .
