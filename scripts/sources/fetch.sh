# Unpacks the kernels of Debian's darktable and hashcat-data into $real_kernels, once. Source it after lib.sh.

real_kernels=$tools/kernels
if [ ! -d "$real_kernels" ]; then
    command -v apt-get >/dev/null || fail "unpack Debian's darktable and hashcat-data kernels into $real_kernels/{darktable,hashcat}"
    mkdir -p "$tools"
    (
        cd "$(mktemp -d "$tools/kernels.XXXXXX")"
        trap 'rm -rf "$PWD"' EXIT
        apt-get download -qq darktable hashcat-data || fail "could not fetch them. As root, run: apt-get update"
        for package in *.deb; do dpkg -x "$package" unpacked; done
        mkdir kept
        mv unpacked/usr/share/darktable/kernels kept/darktable
        mv unpacked/usr/share/hashcat/OpenCL kept/hashcat
        mv -T kept "$real_kernels"
    ) >&2
fi
