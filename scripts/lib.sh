# shellcheck shell=bash disable=SC2034
# Shared by the scripts: installing what is missing. Source it from bash.

repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=${CL_INFO_TOOLS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/cl-info-tools}

fail() {
    echo "error: $*" >&2
    exit 1
}

# Installs those of the Debian packages named that are missing. Only then does it need root.
need_debian() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "note: this is not Debian, so nothing is installed. You need the equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f='${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    if [ "$(id -u)" -ne 0 ]; then
        command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "installing ${missing[*]}" >&2
    # Scripts may run side by side.
    mkdir -p "$tools"
    { flock 9 && "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" 9>&-; } >&2 9>"$tools/apt.lock" ||
        fail "could not install them. As root, run: apt-get install ${missing[*]}"
}

# Installs the conda-forge packages named into $tools/NAME, once. Usage: need_conda NAME PACKAGE...
need_conda() (
    prefix=$tools/$1
    shift
    installed() { [ "$(cat "$prefix/.packages" 2>/dev/null)" = "$1" ]; }
    ! installed "$*" || exit 0
    command -v micromamba >/dev/null || fail "install micromamba: $* comes from conda-forge"
    # Scripts may run side by side.
    mkdir -p "$tools"
    exec 9>"$tools/conda.lock"
    flock 9
    ! installed "$*" || exit 0
    echo "installing $*" >&2
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
    echo "$*" >"$prefix/.packages"
)

# What a build needs: Rust, a linker, and what bindgen reads and reads with.
need_build_tools() {
    command -v cargo >/dev/null || fail "install Rust 1.88 or later: https://rustup.rs"
    need_debian gcc libc6-dev libclang-dev opencl-c-headers ocl-icd-libopencl1
}

# What the tests need besides: programs to compare with, and a loader to link to.
need_test_tools() {
    need_build_tools
    need_debian clinfo python3-pyopencl ocl-icd-opencl-dev
}

# The newest packaged Khronos headers, from which headers/bindings.rs is made.
need_newest_headers() {
    need_conda headers opencl-headers=2025.06.13
    newest_headers=$tools/headers/include
}
