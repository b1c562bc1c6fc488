#!/bin/sh
# deb.sh clautoflush BUILD VERSION: packs a native build of the library as a Debian package.
# deb.sh clautoflush-lint BUILD VERSION CLANG: the same for the checker, which runs that compiler.
set -eu
umask 022
name=$1 build=$2 version=$3

if ! command -v dpkg-shlibdeps >/dev/null; then
    echo 'deb: dpkg-dev is not installed; try "make deps deb"' >&2
    exit 1
fi
package=$build/${name}_${version}_$(dpkg --print-architecture).deb

# The layout is the one that dpkg-shlibdeps and dpkg-gencontrol expect.
work=$build/deb/$name
root=$work/debian/tmp
doc=$root/usr/share/doc/$name
rm -rf "$work"
mkdir -p "$root/DEBIAN" "$doc"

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

Package: $name
Architecture: any
END

stage_library() {
    DESTDIR=$root PREFIX=/usr BINDIR=/usr/bin MANDIR=/usr/share/man \
        LIBDIR=/usr/lib/$(dpkg-architecture -q DEB_BUILD_MULTIARCH) scripts/install.sh \
        "$build/libclautoflush.so" "$build/clautoflush" "$build/clautoflush-probe"
    rm "$doc/COPYING"
    echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
    cat >>"$work/debian/control" <<END
Depends: \${shlibs:Depends}
Suggests: clautoflush-lint, libdw1, libunwind8
Description: inserts the clFlush calls that an OpenCL program forgot
 A program that omits a flush runs on drivers that submit commands at once, and
 hangs on those that batch them. This preload library and its launcher insert
 the flushes, name the lines that owe them, and explain hangs that remain.
 "clautoflush --probe" tells whether a machine's drivers need it.
END
}

stage_checker() {
    install -D -t "$root/usr/bin" "$build/clautoflush-lint"
    install -D -m 644 -t "$root/usr/share/man/man1" scripts/clautoflush-lint.1
    if ! owner=$(dpkg-query --search "$(realpath "$(command -v "$1")")"); then
        echo "deb: no package holds $1, which the checker runs; CHECKER=no leaves it out" >&2
        exit 1
    fi
    cat >>"$work/debian/control" <<END
Depends: \${shlibs:Depends}, ${owner%%:*}
Suggests: clautoflush
Description: finds OpenCL kernels that can hang
 It checks OpenCL C files, or the kernels that clautoflush saved from a running
 program, for barriers that only some work-items reach and for loops that wait
 on other work-items. Its manual is in the package clautoflush.
END
}

if [ "$name" = clautoflush ]; then stage_library; else stage_checker "$4"; fi
install -m 644 COPYING "$doc/copyright"
gzip -9n <"$work/debian/changelog" >"$doc/changelog.gz"
gzip -9n "$root"/usr/share/man/man1/*
(
    cd "$work"
    binaries=$(find debian/tmp -path '*/usr/bin/*' -o -name '*.so')
    # shellcheck disable=SC2086 # split into words
    strip --strip-unneeded $binaries
    # shellcheck disable=SC2086
    dpkg-shlibdeps --warnings=0 $binaries
    dpkg-gencontrol
    cd debian/tmp
    find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums
)
# xz, because Ubuntu's default is zstd, which Debian 11 cannot unpack.
dpkg-deb --root-owner-group -Zxz --build "$root" "$package" >/dev/null
echo "$package"
