# shellcheck shell=bash
# Unpacks Debian packages of any suite and architecture into a folder. Source it after lib.sh.

# Unpacks the packages named, with all that they depend on, into $tools/NAME, once. The machine's own packages
# are left alone, and no package's script is run. Usage: need_debian_root NAME SUITE ARCHITECTURE PACKAGE...
need_debian_root() (
    root=${tools:?}/$1 suite=$2 architecture=$3
    wanted=${*:2}
    shift 3
    unpacked() { [ "$(cat "$root/.packages" 2>/dev/null)" = "$wanted" ]; }
    ! unpacked || exit 0
    command -v apt-get >/dev/null || fail "this needs Debian's apt, to fetch: $*"
    need_debian debian-archive-keyring
    # Scripts may run side by side.
    mkdir -p "$tools"
    exec 9>"$root.lock"
    flock 9
    ! unpacked || exit 0
    echo "unpacking $wanted" >&2

    # shellcheck disable=SC2016 # apt expands these.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    state=$(mktemp -d)
    trap 'rm -rf "$state"' EXIT
    mkdir -p "$state"/{lists/partial,archives/partial,empty}
    touch "$state/status"
    keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    echo "deb [arch=$architecture signed-by=$keyring] ${mirror:-http://deb.debian.org/debian} $suite main" >"$state/sources.list"
    options=(-qq)
    for setting in "Dir::State=$state" "Dir::State::status=$state/status" "Dir::Cache=$state" \
        "Dir::Etc::sourcelist=$state/sources.list" "Dir::Etc::sourceparts=$state/empty" \
        "Dir::Etc::preferencesparts=$state/empty" "APT::Architecture=$architecture" \
        "APT::Architectures=$architecture" "APT::Sandbox::User=$(id -un)" Debug::NoLocking=true; do
        options+=(-o "$setting")
    done
    { apt-get "${options[@]}" update && apt-get "${options[@]}" install -y -d --no-install-recommends "$@"; } >&2 ||
        fail "could not fetch $wanted"

    rm -rf "$root"
    for package in "$state"/archives/*.deb; do
        dpkg-deb -x "$package" "$root"
    done
    # An absolute link would lead out of the folder.
    find "$root" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$root$(readlink "$link")" "$link"
    done
    echo "$wanted" >"$root/.packages"
)
