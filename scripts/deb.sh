#!/bin/sh
# deb.sh BUILD VERSION: packs a native build as a Debian package.
set -eu
umask 022
build=$1 version=$2

if ! command -v dpkg-shlibdeps >/dev/null; then
    echo 'deb: dpkg-dev is not installed; try "make deps deb"' >&2
    exit 1
fi
architecture=$(dpkg --print-architecture)
libdir=/usr/lib/$(dpkg-architecture -q DEB_BUILD_MULTIARCH)
package=$build/clautoflush_${version}_$architecture.deb

# The layout is the one that dpkg-shlibdeps and dpkg-gencontrol expect.
work=$build/deb
root=$work/debian/tmp
rm -rf "$work"
DESTDIR=$root PREFIX=/usr BINDIR=/usr/bin LIBDIR=$libdir MANDIR=/usr/share/man \
    scripts/install.sh "$build/libclautoflush.so" "$build/clautoflush" "$build/clautoflush-probe"
doc=$root/usr/share/doc/clautoflush
mv "$doc/COPYING" "$doc/copyright"
strip --strip-unneeded "$root$libdir/libclautoflush.so" "$root"/usr/bin/*

maintainer="${DEBFULLNAME:-The clautoflush developers} <${DEBEMAIL:-clautoflush@example.org}>"
cat >"$work/debian/changelog" <<END
clautoflush ($version) unstable; urgency=medium

  * Built from the source tree by "make deb".

 -- $maintainer  $(date -R ${SOURCE_DATE_EPOCH:+-d "@$SOURCE_DATE_EPOCH"})
END
cat >"$work/debian/control" <<END
Source: clautoflush
Section: utils
Priority: optional
Maintainer: $maintainer

Package: clautoflush
Architecture: any
Depends: \${shlibs:Depends}
Suggests: libdw1
Description: inserts the clFlush calls that an OpenCL program forgot
 A program that omits a flush runs on drivers that submit commands at once, and
 hangs on those that batch them. This preload library and its launcher insert
 the flushes, name the lines that owe them, and explain hangs that remain.
 "clautoflush --probe" tells whether a machine's drivers need it.
END
gzip -9n <"$work/debian/changelog" >"$doc/changelog.gz"
gzip -9n "$root/usr/share/man/man1/clautoflush.1"

mkdir "$root/DEBIAN"
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
(
    cd "$work"
    dpkg-shlibdeps --warnings=0 "debian/tmp$libdir/libclautoflush.so" \
        debian/tmp/usr/bin/clautoflush-probe
    dpkg-gencontrol
    cd debian/tmp
    find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums
)
# xz, because Ubuntu's default is zstd, which Debian 11 cannot unpack.
dpkg-deb --root-owner-group -Zxz --build "$root" "$package" >/dev/null
echo "$package"
