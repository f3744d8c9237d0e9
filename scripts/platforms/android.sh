# shellcheck shell=bash
# Android is only type-checked: no package has its C library to link with.

# conda-forge offers this standard library only in a package for Windows, whose contents work anywhere.
need_conda android-armv7 --no-deps --platform win-64 "rust-std-armv7-linux-androideabi=${rust_version:?}"
ln -sfn "${tools:?}/android-armv7/Library/lib/rustlib/armv7-linux-androideabi" "${cross_rust:?}/lib/rustlib/"

# Without a linker the replay driver cannot be embedded.
export CL_REPLAY_LIBRARY=unused RUSTFLAGS="-D warnings"
for target in aarch64-linux-android armv7-linux-androideabi; do
    echo "android: type-checking for $target"
    cross_cargo check "$target" --all-features --lib --bins
done
echo "android: all checks passed"
