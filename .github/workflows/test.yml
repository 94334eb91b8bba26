name: test
on: [push, pull_request]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container:
      image: golang:1.26-bookworm
      options: --init # reaps the processes that tests orphan
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - run: apt-get install -y -qq --no-install-recommends wine wine64 gcc-mingw-w64-x86-64-win32
      - run: make windows

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: { go-version-file: go.mod }
      # Without CI, a test that needs one of Linux's programs is skipped.
      - run: CI='' make test TESTFLAGS="-timeout 40m"
      - run: make shells

  windows:
    runs-on: windows-latest
    defaults:
      run:
        shell: pwsh # whose PATH, as a user's, may lack sh
    steps:
      - run: git config --global core.autocrlf false # tests compare bytes
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: { go-version-file: go.mod }
      - run: go build -o verify.exe ./cmd/verify
      - run: go test -tags e2e -v -timeout 20m ./e2e/windows -verify "$PWD\verify.exe"
      # The other packages' tests assume Unix paths, modes or programs.
      - run: >-
          go test ./checks ./checks/route ./reporters ./internal/agents ./internal/baseline ./internal/config
          ./internal/expand ./internal/failures ./internal/hooks ./internal/markdown ./internal/similar
          ./internal/parse/explain ./internal/parse/lint ./internal/parse/place ./internal/parse/reports ./internal/parse/tests
