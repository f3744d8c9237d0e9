name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # The tests know the quirks of Debian 12's drivers, and the compile-fail tests this compiler's wording.
    container: rust:1.95-bookworm
    strategy:
      fail-fast: false
      matrix:
        driver: [pocl, oclgrind, rusticl]
    steps:
      - uses: actions/checkout@v4
      - run: scripts/with-driver ${{ matrix.driver }} scripts/test
      - run: scripts/check-examples ${{ matrix.driver }}

  lint:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - run: scripts/lint

  compatibility:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
        with:
          # The releases come from the history.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$PWD"
      - run: scripts/check-compatibility pocl oclgrind rusticl

  oldest-rust:
    runs-on: ubuntu-latest
    container: rust:1.88-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: cargo check --locked --package cl-info --package cl-info-cli --all-features

  # These runners have no OpenCL driver and no headers, so they run what needs neither.
  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --locked --package cl-info --package cl-info-cli --package cl-replay --examples --bins --lib
      - run: cargo test --locked --package cl-info --test spec --test hostile -- --skip the_headers_have
      - run: cargo run --locked --package cl-info-cli -- --profile profiles/nvidia-h100.json --summary
