#!/bin/sh
# dist.sh BUILD TARBALL: packs a build as a tree that works wherever it is unpacked.
set -eu
build=$1 tarball=$2
name=$(basename "$tarball" .tar.gz)
rm -f "$tarball"

versions=$(readelf --version-info --wide "$build/libclautoflush.so")
too_new=$(printf '%s\n' "$versions" | grep -o 'Name: GLIBC_[^ ]*' | cut -d ' ' -f 2 | sort -u |
    grep -Ev '^GLIBC_2\.([0-9]|1[0-7])(\.[0-9]+)?$' | paste -s -d ' ')
if [ -n "$too_new" ]; then
    echo "dist: the library needs $too_new, so the sysroot is newer than glibc 2.17" >&2
    rm -rf "$build" # or make would keep these objects for the next sysroot
    exit 1
fi

rm -rf "${build:?}/$name"
DESTDIR=$build/$name PREFIX='' BINDIR=/bin LIBDIR=/lib MANDIR=/share/man \
    scripts/install.sh "$build/libclautoflush.so" "$build/clautoflush" "$build/clautoflush-probe"
tar -C "$build" --sort=name --owner=0 --group=0 --numeric-owner -czf "$tarball" "$name"
echo "$tarball"
