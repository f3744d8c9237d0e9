# shellcheck shell=bash
# What the platforms share: one Rust that has their standard libraries, and one target folder.

# shellcheck source=scripts/debian-root.sh
source scripts/debian-root.sh

# The only packaged release that has all these targets.
rust_version=1.93.1
need_build_tools
need_conda cross-rust {rust,rust-src}"=$rust_version" \
    rust-std-{x86_64-pc-windows-msvc,aarch64-unknown-linux-gnu,aarch64-apple-darwin,aarch64-linux-android}"=$rust_version"

cross_rust=${tools:?}/cross-rust
# It has rust-lld and llc.
export llvm=$cross_rust/lib/rustlib/x86_64-unknown-linux-gnu/bin
export PATH=$cross_rust/bin:$PATH RUSTC=$cross_rust/bin/rustc
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-${repo:?}/target}/platforms
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

# Every platform builds the same packages and features, so that the macros are built only once.
# Usage: cross_cargo SUBCOMMAND TARGET ARGUMENT...
cross_cargo() {
    cargo "$1" --quiet --locked --target "$2" --package cl-info --package cl-info-cli --package cl-replay \
        --no-default-features --features cl-info/kernels,cl-info/svm,cl-info/raw,cl-info/profile "${@:3}"
}
