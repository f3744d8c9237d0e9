# shellcheck shell=bash
# macOS is built and linked with all features, the embedded replay driver included. Nothing here can run it.

# shellcheck source=scripts/platforms/wheels.sh
source scripts/platforms/wheels.sh

# Zig's package has a list of what macOS's C library exports, which is all that the linker needs of an SDK.
need_wheel_files macos-stubs manylinux2014_x86_64 '*/libc/darwin/libSystem.tbd' ziglang==0.15.2
export SDKROOT=${tools:?}/macos-stubs/MacOSX.sdk
mkdir -p "$SDKROOT/usr/lib"
for name in System c m iconv; do
    ln -sf "$tools/macos-stubs/libSystem.tbd" "$SDKROOT/usr/lib/lib$name.tbd"
done

target=aarch64-apple-darwin
export CARGO_TARGET_AARCH64_APPLE_DARWIN_LINKER=${llvm:?}/rust-lld
export CARGO_TARGET_AARCH64_APPLE_DARWIN_RUSTFLAGS="-D warnings"
echo "macos: building and linking for $target"
cross_cargo build $target --all-features --lib
# The command's build script would build the driver a second time.
CL_REPLAY_EMBED=$CARGO_TARGET_DIR/$target/debug/libcl_replay.dylib cross_cargo build $target --all-features --bins
echo "macos: all checks passed"
