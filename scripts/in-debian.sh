#!/bin/sh
# in-debian.sh RELEASE FOLDER COMMAND...: runs a command on a copy of this source tree, inside a
# Debian release that is bootstrapped into FOLDER unless it is there. `make debian-13` runs it.
set -eu

fail() {
    printf 'in-debian: %s\n' "$1" >&2
    exit 1
}

[ $# -ge 3 ] || fail "usage: in-debian.sh RELEASE FOLDER COMMAND..."
case $1 in
12 | bookworm) suite=bookworm ;;
13 | trixie) suite=trixie ;;
testing | sid) suite=$1 ;;
*) fail "there is no release \"$1\": expected 12, 13, testing or sid" ;;
esac
[ "$(id -u)" = 0 ] || exec sudo "$0" "$@"
command -v debootstrap >/dev/null || fail "debootstrap is missing; try \"make deps debian-$1\""
root=$(realpath -m "$2")
shift 2

# Every mount is made in a namespace of its own, so none is left for "make clean" to walk into.
if [ ! -d "$root" ]; then
    rm -rf "$root.part"
    mkdir -p "$root.part"
    unshare --mount debootstrap --variant=minbase --include=make "$suite" "$root.part"
    mkdir "$root.part/clautoflush"
    mv "$root.part" "$root"
fi
[ -d "$root/clautoflush" ] || fail "$root exists, but was not bootstrapped by this script"

cd "$(dirname "$0")/.."
rm -rf "$root/clautoflush"
mkdir "$root/clautoflush"
cp -R .ci .clang-format .clang-tidy .dockerignore COPYING Makefile README.md docs include scripts \
    shim tests "$root/clautoflush"

# shellcheck disable=SC2016 # the inner shell expands these
exec unshare --mount sh -euc '
    for folder in dev proc sys; do mount --rbind "/$folder" "$0/$folder"; done
    exec chroot "$0" env -i -C /clautoflush HOME=/root LANG=C.UTF-8 \
        PATH=/usr/sbin:/usr/bin:/sbin:/bin ${http_proxy:+"http_proxy=$http_proxy"} "$@"' "$root" "$@"
