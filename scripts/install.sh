#!/bin/sh
# install.sh LIBRARY LAUNCHER PROBE [CHECKER], or install.sh --remove
# Reads DESTDIR, PREFIX, BINDIR, LIBDIR and MANDIR. Run it from the top of the source tree.
set -eu
umask 022

for folder in "$BINDIR" "$LIBDIR" "$MANDIR" "$PREFIX/"; do
    case $folder in
    /*) ;;
    *) echo "install: $folder is not an absolute path" >&2 && exit 1 ;;
    esac
done
bin=$DESTDIR$BINDIR lib=$DESTDIR$LIBDIR man=$DESTDIR$MANDIR/man1
doc=$DESTDIR$PREFIX/share/doc/clautoflush

if [ "$1" = --remove ]; then
    rm -f "$lib/libclautoflush.so" "$bin/clautoflush" "$bin/clautoflush-probe" \
        "$bin/clautoflush-lint" "$man/clautoflush.1" "$man/clautoflush-lint.1"
    rm -rf "$doc"
    exit
fi

# Prints the way from one folder to another. Links are resolved, as the launcher resolves them.
relative() {
    from=$(readlink -f "$1") to=$(readlink -f "$2") up=
    from=${from%/}/ to=${to%/}/
    while [ "${to#"$from"}" = "$to" ]; do
        from=${from%/*/}/ up=../$up
    done
    printf '%s.\n' "$up${to#"$from"}" | sed 's|/\.$||'
}

# Not `install -d`, which would change the mode of a folder that exists.
mkdir -p "$bin" "$lib" "$man" "$doc/docs"
install -m 644 "$1" "$lib"
install -m 755 "$3" "$bin"
install -m 644 scripts/clautoflush.1 "$man"
install -m 644 COPYING "$doc"

# The developers' pages stay behind, so a link to one becomes plain text.
developers='contributing|design'
rm -f "$doc/README.md" "$doc"/docs/*.md
for page in README.md $(printf '%s\n' docs/*.md | grep -Ev "/($developers)\.md"); do
    sed -E "s,\[([^]]*)\]\((docs/)?($developers)\.md[^)]*\),\1 (in the source tree),g" "$page" \
        >"$doc/$page"
done

# The launcher keeps room after a marker for the path from its folder to the library's.
marker=CLAUTOFLUSH_LIBDIR=
offset=$(strings -a -t d "$2" | sed -n "s/^ *\([0-9]*\) $marker.*/\1/p")
install -m 755 "$2" "$bin/clautoflush"
printf '%s%s\0' "$marker" "$(relative "$bin" "$lib")" |
    dd of="$bin/clautoflush" bs=1 seek="${offset:?the launcher has no marker}" conv=notrunc \
        2>/dev/null

if [ $# = 4 ]; then
    install -m 755 "$4" "$bin"
    install -m 644 scripts/clautoflush-lint.1 "$man"
fi
