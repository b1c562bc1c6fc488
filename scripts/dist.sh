#!/bin/sh
# dist.sh BUILD TARBALL GLIBC: packs a build as a tree that works wherever it is unpacked, unless it
# needs a glibc newer than that version. STRIP names the strip for the build's processor.
set -eu
build=$1 tarball=$2 glibc=$3
name=$(basename "$tarball" .tar.gz)
set -- "$build/libclautoflush.so" "$build/clautoflush" "$build/clautoflush-probe"
rm -f "$tarball"

versions=$(readelf --version-info --wide "$@")
newest=$(printf '%s\n' "Name: GLIBC_$glibc" "$versions" | grep -o 'Name: GLIBC_[^ ]*' |
    cut -d ' ' -f 2 | sort -V | tail -n 1)
if [ "$newest" != "GLIBC_$glibc" ]; then
    echo "dist: the build needs $newest, so the sysroot is newer than glibc $glibc" >&2
    rm -rf "$build" # or make would keep these objects for the next sysroot
    exit 1
fi

tree=${build:?}/$name
rm -rf "$tree"
DESTDIR=$tree PREFIX='' BINDIR=/bin LIBDIR=/lib MANDIR=/share/man scripts/install.sh "$@"
"${STRIP:-strip}" --strip-unneeded "$tree"/lib/* "$tree"/bin/*
tar -C "$build" --sort=name --owner=0 --group=0 --numeric-owner -czf "$tarball" "$name"
echo "$tarball"
