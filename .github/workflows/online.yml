# What .ci/run cannot check without the Bazel Central Registry: its versions of
# our dependencies, and Bazel's other versions and systems.
name: online

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  bazel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        bazel: [7.7.1, 8.x, 9.x]
    runs-on: ${{ matrix.os }}
    env:
      USE_BAZEL_VERSION: ${{ matrix.bazel }}
    steps:
      - uses: actions/checkout@v4
      # One command to a step, as PowerShell reports only the last failure.
      - name: The sample game has the same bytes as everywhere else
        run: bazelisk test //assets:all
      - run: bazelisk test //...
        working-directory: examples/pathologic_mod
      - run: bazelisk build //...
        working-directory: examples/fonline_game
      - run: bazelisk build //...
        working-directory: examples/love_game
      - run: bazelisk build //...
        working-directory: examples/monorepo

  # These use a Linux shell, nginx and LÖVE.
  scripts:
    strategy:
      fail-fast: false
      matrix:
        bazel: [7.7.1, 8.x, 9.x]
    runs-on: ubuntu-latest
    env:
      USE_BAZEL_VERSION: ${{ matrix.bazel }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: sudo apt-get update && sudo apt-get install --yes love nginx-light
      - run: bazelisk test //...
      - run: go test -tags bazel -timeout 60m -run '^Test(Rules|Modules|Examples|FirstBuild)$' ./tests/bazel
