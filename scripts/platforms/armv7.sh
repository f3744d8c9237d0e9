# shellcheck shell=bash
# 32-bit ARM Linux with PoCL, under qemu.

target=armv7-unknown-linux-gnueabihf architecture=armhf triplet=arm-linux-gnueabihf interpreter=/lib/ld-linux-armhf.so.3
emulator=(qemu-arm cortex-a15)
# shellcheck source=scripts/platforms/common-linux.sh
source scripts/platforms/common-linux.sh
check_linux
