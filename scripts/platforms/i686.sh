# shellcheck shell=bash
# 32-bit x86 Linux with PoCL, which runs natively.

target=i686-unknown-linux-gnu architecture=i386 triplet=i386-linux-gnu interpreter=/lib/ld-linux.so.2
# shellcheck source=scripts/platforms/common-linux.sh
source scripts/platforms/common-linux.sh
check_linux
