# shellcheck shell=bash
# Takes files out of Python packages, which is how some makers publish their binaries.

# Unpacks the files that match PATTERN from the wheels named into $tools/NAME, without their folders, once.
# Usage: need_wheel_files NAME PLATFORM PATTERN REQUIREMENT...
need_wheel_files() (
    folder=${tools:?}/$1 platform=$2 pattern=$3
    wanted=${*:2}
    shift 3
    [ "$(cat "$folder/.packages" 2>/dev/null)" != "$wanted" ] || exit 0
    need_debian unzip
    python3 -m pip --version >/dev/null 2>&1 || need_debian python3-pip
    echo "unpacking $*" >&2
    wheels=$(mktemp -d)
    trap 'rm -rf "$wheels"' EXIT
    python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: \
        --platform "$platform" --dest "$wheels" "$@" >&2 || fail "could not fetch $*"
    rm -rf "$folder"
    mkdir -p "$folder"
    for wheel in "$wheels"/*.whl; do
        unzip -qjo "$wheel" "$pattern" -d "$folder"
    done
    echo "$wanted" >"$folder/.packages"
)
