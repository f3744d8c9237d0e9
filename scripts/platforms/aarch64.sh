# shellcheck shell=bash
# 64-bit ARM Linux with PoCL, under qemu.

target=aarch64-unknown-linux-gnu architecture=arm64 triplet=aarch64-linux-gnu interpreter=/lib/ld-linux-aarch64.so.1
emulator=(qemu-aarch64 cortex-a72)
# shellcheck source=scripts/platforms/common-linux.sh
source scripts/platforms/common-linux.sh
check_linux
