GOTEST ?= go test
TESTFLAGS ?=
PACKAGES ?= ./...
# Where the slow targets install other people's programs.
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/verify-dev
# The Go tool reads the version from git wherever git answers, whatever GOFLAGS says.
STAMP = VERSION='$(VERSION)' BUILDVCS=$$(git rev-parse HEAD >/dev/null 2>&1 && echo auto || echo false)

.PHONY: install dist newcomer build browser demo test lint lint-js bench mutants faults agents frameworks windows shells

build:
	CGO_ENABLED=0 go build -o verify ./cmd/verify

# Into Go's bin folder, or with PREFIX=/usr/local into that one's.
install:
	@PREFIX='$(PREFIX)' $(STAMP) scripts/install.sh

# Archives and checksums in dist/. TARGETS=linux/amd64 builds fewer.
dist:
	@TARGETS='$(TARGETS)' $(STAMP) scripts/dist.sh

browser:
	@scripts/need-browser.sh

# Runs all four kinds of check on the demo project.
demo: build browser
	./verify -C testdata/demo --force

test: browser
	$(GOTEST) $(TESTFLAGS) $(PACKAGES)

lint: lint-js
	go build ./...
	go vet -tags e2e ./...
	GOOS=windows go vet ./...
	GOOS=windows go vet -tags e2e ./e2e/windows
	GOOS=darwin go vet ./...
	golangci-lint run --build-tags e2e ./...
	cd testdata/demo && golangci-lint run ./...
	shellcheck .ci/run scripts/*.sh scripts/*/*.sh

lint-js:
	scripts/jslint/lint.sh '$(TOOLS)/lint'

# Tries init on projects fresh from their generators, and each way to install.
newcomer: browser
	scripts/fresh-projects.sh $(TOOLS)/fresh
	FRESH_PROJECTS=$(TOOLS)/fresh go test -tags e2e -count 1 -timeout 30m $(TESTFLAGS) ./e2e/newcomer

# Times verify in turn with its peers, and quick runs on planted bugs, on Debian. It needs pytest.
# BENCHFLAGS="-only routes -scale 1" or "-only quick -bugs 10" runs less.
bench: build
	mkdir -p $(TOOLS)/bench $(TOOLS)/quick
	cp e2e/bench/package.json e2e/bench/playwright.js $(TOOLS)/bench
	cp e2e/quick/package.json $(TOOLS)/quick
	cd $(TOOLS)/bench && npm install --ignore-scripts --no-package-lock --silent
	cd $(TOOLS)/quick && npm install --ignore-scripts --no-package-lock --silent
	go run ./e2e/bench -verify $(CURDIR)/verify -peers $(TOOLS)/bench -suites $(abspath $(TOOLS))/quick $(BENCHFLAGS)

# Plants bugs in suites that others wrote and judges the summaries, on Linux. It needs pytest and Python's
# own tests (Lib/test). MUTANTSFLAGS="-only go- -n 3 -keep DIR" runs less and saves each summary.
mutants: build
	mkdir -p $(TOOLS)/mutants
	cp e2e/mutants/package.json $(TOOLS)/mutants
	cd $(TOOLS)/mutants && npm install --ignore-scripts --no-package-lock --silent
	go run ./e2e/mutants -verify $(CURDIR)/verify -tools $(abspath $(TOOLS))/mutants $(MUTANTSFLAGS)

# Kills verify, its keeper and its servers at random moments, 400 times in all, on Linux.
faults: browser
	go test ./cmd/verify -v -timeout 2h -run SignalAtAnyMoment -rounds 200 -patience 5s

# Runs the five real agent CLIs against a mock model on loopback. It needs no account.
# It also commits under husky, lefthook and, if that is installed, pre-commit.
agents:
	mkdir -p $(TOOLS)/agents
	cp e2e/rig/package.json $(TOOLS)/agents
	cd $(TOOLS)/agents && npm install --no-package-lock --silent
	PATH="$(TOOLS)/agents/node_modules/.bin:$$PATH" go test -tags e2e -count 1 -timeout 60m $(TESTFLAGS) ./e2e/agents ./e2e/harness ./e2e/managers

# Has verify start real Rails, Django, Express, Vite and Next.js apps. Rails, Puma and Django must be installed.
frameworks: build browser
	go test -tags e2e -count 1 -timeout 60m -v ./e2e/frameworks -verify $(CURDIR)/verify -apps $(TOOLS)/frameworks $(TESTFLAGS)

# Runs the Windows build under Debian's Wine. WINEFLAGS="-test.run Stamps" runs less.
windows: shells
	scripts/wine.sh $(TOOLS)/wine $(WINEFLAGS)

# Runs the installed hooks in sh and, if it is on PATH, in pwsh.
shells: build
	go test -tags e2e -count 1 -v ./e2e/windows -verify $(CURDIR)/verify
