#!/bin/sh
# sysroot.sh MACHINE FOLDER: fetches an old glibc into FOLDER, unless it is there: conda-forge's
# 2.17, or for 32-bit Arm, which conda-forge lacks, Debian 11's 2.31.
# sysroot.sh --given FOLDER: only checks the user's own.
set -eu
machine=$1 sysroot=$2

fail() {
    printf 'dist: %s\n' "$@" >&2
    exit 1
}

[ ! -f "$sysroot/usr/include/features.h" ] || exit 0
advice="SYSROOT=FOLDER, a tree with the headers and libraries of glibc 2.17 or older"
case $machine in
--given) fail "SYSROOT=$sysroot has no usr/include/features.h" ;;
x86_64) package=sysroot_linux-64 ;;
aarch64) package=sysroot_linux-aarch64 ;;
arm)
    "$(dirname "$0")/unpack-debian.sh" bullseye armhf "$sysroot" libc6-dev ||
        fail "Debian 11's glibc could not be fetched." \
            "Name a mirror that has it in DEBIAN_MIRROR, or give" "$advice."
    exit
    ;;
*) fail "no sysroot is known for $machine." "Give $advice." ;;
esac
command -v micromamba >/dev/null ||
    fail "the tarball is built against an old glibc, and there is none here." \
        "Put micromamba on PATH, to have one fetched from conda-forge, or give" "$advice."

# A root prefix and a cache of its own keep micromamba out of the user's home.
mamba() {
    CONDA_PKGS_DIRS=$sysroot.conda/pkgs micromamba "$@" -y -q -r "$sysroot.conda" -n sysroot
}

rm -rf "$sysroot" "$sysroot.conda"
mamba create --override-channels -c conda-forge "$package=2.17" ||
    fail "micromamba could not fetch $package 2.17 from conda-forge." "Give $advice."
mv "$sysroot.conda/envs/sysroot/$machine-conda-linux-gnu/sysroot" "$sysroot"
mamba env remove >/dev/null
rm -rf "$sysroot.conda"
