#!/bin/sh
# Generates a new project for each framework in the folder $1, skipping finished ones.
# Needs go, cargo, npm, django-admin, and rails with its gems (on Debian:
# ruby-rails puma ruby-sqlite3 ruby-listen python3-django).
set -eu
mkdir -p "$1"
cd "$1"
export CI=true NEXT_TELEMETRY_DISABLED=1

go_project() {
	mkdir go && cd go && go mod init example.com/hello
	printf 'package main\n\nfunc main() {}\n' >main.go
}

cargo_project() {
	cargo new cargo --name hello
}

django_project() {
	mkdir django && django-admin startproject shop django
}

rails_project() {
	rails new shop --minimal --skip-bundle --skip-sprockets && mv shop rails && cd rails
	grep -v byebug Gemfile >Gemfile.new && mv Gemfile.new Gemfile
	bundle install --local
}

vite_project() {
	npm create --yes vite@latest vite -- --template react-ts --no-interactive && cd vite && npm install
}

next_project() {
	# The default template fetches fonts, but the tests may only use loopback.
	npx --yes create-next-app@latest next --yes --use-npm --empty
}

express_project() {
	npx --yes express-generator --no-view express && cd express && npm install
}

for name in go cargo django rails vite next express; do
	if [ ! -e "$name.done" ]; then
		rm -rf "$name"
		("${name}_project")
		touch "$name.done"
	fi
done
