# shellcheck shell=bash
# What the Linux platforms share: Debian's PoCL for another architecture, a linker for it, and the checks.
# The script that sources this sets:
#   target        Rust's name for the platform
#   architecture  Debian's
#   triplet       the folder of its libraries
#   interpreter   the path of its dynamic loader
#   emulator      qemu's program and the processor to emulate, unless the programs run natively

root=${tools:?}/bookworm-${architecture:?}
work=$CARGO_TARGET_DIR/${target:?}/platform
built=$CARGO_TARGET_DIR/$target/debug
libraries=("$root/usr/lib/${triplet:?}" "$root/lib/$triplet" "$root/usr/lib/gcc/${triplet/i386/i686}/12")

# No package has it for the 32-bit targets.
need_standard_library() (
    installed=${cross_rust:?}/lib/rustlib/$target/lib
    exec 9>"$cross_rust/$target.lock"
    flock 9
    [ ! -d "$installed" ] || exit 0
    echo "building Rust's standard library for $target" >&2
    crate=$(mktemp -d)
    trap 'rm -rf "$crate"' EXIT
    cd "$crate" || exit
    cargo init --quiet --lib --vcs none --name empty
    RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zforce-unstable-if-unmarked -Cdebug-assertions=off -Cembed-bitcode=no" \
        cargo build --quiet --target "$target" --target-dir . -Zbuild-std=std,test,panic_unwind -Zbuild-std-features=panic-unwind
    rm "$target"/debug/deps/{libempty-*,*.d}
    mkdir -p "$installed.partial"
    cp "$target"/debug/deps/* "$installed.partial"
    mv "$installed.partial" "$installed"
)

# Writes a script, which gets the values of the variables named. Usage: write_script PATH VARIABLE... <BODY
write_script() {
    { echo '#!/usr/bin/env bash' && declare -p "${@:2}" && cat; } >"$1"
    chmod +x "$1"
}

write_linkers() {
    # shellcheck disable=SC2034 # The scripts use these.
    local lld=("${llvm:?}/rust-lld" -flavor gnu "--sysroot=$root" "${libraries[@]/#/-L}") start=(-dynamic-linker "${interpreter:?}")
    # qemu looks in the root by itself. A native program has to be told.
    # shellcheck disable=SC2034 # As above.
    [ -n "${emulator:-}" ] || start=(-dynamic-linker "$root$interpreter")

    # Rust expects a C compiler here.
    write_script "$work/cc" lld start libraries <<'SCRIPT'
start+=("${libraries[0]}/Scrt1.o") arguments=()
for argument; do
    case $argument in
    -Wl,*) IFS=, read -ra parts <<<"${argument#-Wl,}" && arguments+=("${parts[@]}") ;;
    -nodefaultlibs | -m32 | -B/* | -fuse-ld=*) ;;
    -shared) start=(-shared) ;;
    *) arguments+=("$argument") ;;
    esac
done
exec "${lld[@]}" "${start[@]}" "${libraries[0]}/crti.o" "${libraries[2]}/crtbeginS.o" "${arguments[@]}" \
    "${libraries[2]}/crtendS.o" "${libraries[0]}/crtn.o"
SCRIPT

    # PoCL links each kernel, and looks first for a linker with its own target's name.
    for name in ld {"$triplet","${triplet/-/-unknown-}"}-ld; do
        # qemu would run the root's own instead, which is slow.
        rm -f "$root/usr/bin/$name"
        write_script "$work/bin/$name" lld <<'SCRIPT'
exec "${lld[@]}" "$@"
SCRIPT
    done
}

# $work/run runs one of the platform's programs, with PoCL as its only driver.
write_runner() {
    # PoCL finds its own files from this path, so it must be the real one.
    realpath "${libraries[0]}/libpocl.so.2" >"$work/pocl.icd"
    # shellcheck disable=SC2034 # The script uses it.
    local launcher=(env "LD_LIBRARY_PATH=${libraries[0]}:${libraries[1]}")
    if [ -n "${emulator:-}" ]; then
        need_debian_root qemu-user trixie amd64 qemu-user
        # shellcheck disable=SC2034 # As above.
        local qemu=$tools/qemu-user/usr/bin/${emulator[0]} processor=${emulator[1]}
        # The command and some tests start programs, so the kernel must know qemu. A user namespace has its
        # own table for that since Linux 6.7, which leaves the machine's alone.
        write_script "$work/emulate" work root qemu processor <<'SCRIPT'
set -e
mount -t binfmt_misc none "$work/binfmt"
# The format is told by the two bytes at offset 18, which name the processor.
machine=$(od -An -j18 -N2 -tx1 "$1")
printf %s ":qemu:M:18:${machine// /\\x}::$qemu:F" >"$work/binfmt/register"
# Under qemu, a 32-bit loader cannot list a folder on ext4, whose offsets have 64 bits. `replay` gives it one.
mount -t tmpfs none "$work/tmp"
TMPDIR=$work/tmp QEMU_LD_PREFIX=$root QEMU_CPU=$processor exec "$@"
SCRIPT
        # shellcheck disable=SC2034 # As above.
        launcher=(unshare --map-root-user --mount "$work/emulate")
    fi
    # Some tests compile a library, and then load it.
    write_script "$work/rustc" RUSTC target work <<'SCRIPT'
exec "$RUSTC" --target "$target" -C "linker=$work/cc" "$@"
SCRIPT
    # The loader gets the file itself, since under qemu it may be unable to list the folder.
    write_script "$work/run" work scratch launcher <<'SCRIPT'
export PATH=$work/bin:$PATH OCL_ICD_VENDORS=$work/pocl.icd CL_INFO_TEST_DRIVER=pocl RUSTC=$work/rustc
export CL_INFO_CACHE_DIR=$scratch/programs POCL_CACHE_DIR=$scratch/pocl
exec "${launcher[@]}" "$@"
SCRIPT
}

# Compiles one file that needs only the library. Cargo would first build every test's dependencies.
# Usage: compile FILE OPTION...
compile() {
    CARGO_MANIFEST_DIR=${repo:?} rustc --edition 2024 --target "$target" -C "linker=$work/cc" --out-dir "$work" \
        -L "dependency=$built/deps" -L "dependency=$CARGO_TARGET_DIR/debug/deps" --extern "cl_info=$built/libcl_info.rlib" "$@"
}

# Usage: check_examples NAME...
check_examples() {
    for example; do
        echo "$target: the example $example"
        compile "examples/$example.rs"
        "$work/run" "$work/$example" >/dev/null
    done
}

# Usage: check_layouts [TEST]
check_layouts() {
    echo "$target: structs in buffers and by value"
    compile tests/kernels/abi.rs --test
    "$work/run" "$work/abi" --quiet "$@"
}

# Usage: prints TEXT COMMAND...
prints() {
    local output
    output=$("$work/run" "${@:2}" 2>&1) || fail "${*:2} fails: $output"
    [[ $output == *"$1"* ]] || fail "${*:2} does not print \"$1\", but: $output"
}

check_command() {
    echo "$target: the command, and the driver that it embeds"
    CL_REPLAY_EMBED=$built/libcl_replay.so cross_cargo build "$target" --bin cl-info
    local command=$built/cl-info
    prints "Portable Computing Language" "$command" --list
    prints "NVIDIA H100" "$command" replay profiles/nvidia-h100.json -- "$command" --list
    prints "Mali-G610" "$command" emulate profiles/mali-g610.json -- "$work/saxpy"
}

# Those that are left out run Cargo, which builds for the machine itself.
check_tests() {
    echo "$target: the tests"
    cross_cargo test "$target" --no-fail-fast --test={live,kernels,compute,environment} -- --skip compiling::
}

check_linux() {
    if [ "${extent:?}" = short ] && [ -n "${emulator:-}" ]; then
        # Each program takes many seconds under qemu, and the command takes a minute to build.
        cargo build --quiet --locked --target "$target" --package cl-info --no-default-features --features kernels
        check_layouts a_typed_kernel
        check_examples nbody
    else
        cross_cargo build "$target" --lib
        check_layouts
        check_examples saxpy nbody matmul split convolution
        check_command
        [ "$extent" = short ] || check_tests
    fi
    echo "$target: all checks passed"
}

need_debian_root "bookworm-$architecture" bookworm "$architecture" libc6-dev libgcc-12-dev pocl-opencl-icd ocl-icd-libopencl1
# Some tests link to the loader.
ln -sf libOpenCL.so.1 "${libraries[0]}/libOpenCL.so"
need_standard_library
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$work"/{bin,binfmt,tmp}
write_linkers
write_runner
setting=CARGO_TARGET_$(tr a-z- A-Z_ <<<"$target")
export "${setting}_LINKER=$work/cc" "${setting}_RUNNER=$work/run"
unset CL_REPLAY_LIBRARY CL_INFO_DEVICE
