# The tests on Linux and macOS, and on a tag the files of a release. It publishes nothing.
# It has been checked with actionlint, and has not run. `.ci/run` has the checks that need root and Debian.
name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - run: cargo test --locked --workspace --no-fail-fast

  release-files:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install --requirement deploy/release-tools.txt
      - run: rustup target add {x86_64,aarch64}-unknown-linux-{musl,gnu}
      - run: deploy/release.sh dist
      - uses: actions/upload-artifact@v6
        with:
          name: release-files
          path: dist
