#!/bin/sh
# unpack-debian.sh SUITE ARCHITECTURE FOLDER PACKAGE...: unpacks Debian's packages, and those that
# they depend on, as a tree to link against or to emulate. It needs no root, and installs nothing.
# DEBIAN_MIRROR names another mirror, such as the archive that old releases move to.
set -eu
suite=$1 architecture=$2 folder=$(realpath -m "$3")
shift 3

keyring=/usr/share/keyrings/debian-archive-keyring.gpg
if ! command -v apt-get >/dev/null || [ ! -f $keyring ]; then
    echo "unpack-debian: this needs apt-get and the package debian-archive-keyring" >&2
    exit 1
fi
retired=/usr/share/keyrings/debian-archive-removed-keys.gpg
[ ! -f $retired ] || keyring=$keyring,$retired

work=$folder.part
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/archives/partial" "$work/none" "$work/tree"
: >"$work/status"
echo "deb [signed-by=$keyring] ${DEBIAN_MIRROR:-http://deb.debian.org/debian} $suite main" \
    >"$work/sources.list"

# The machine's proxy settings still apply. Its hooks and pins are meant for its own packages.
cat >"$work/apt.conf" <<END
#clear APT::Update;
#clear APT::Architectures;
#clear APT::Default-Release;
APT { Architecture "$architecture"; Architectures { "$architecture"; }; };
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Dir { State "$work"; State::status "$work/status"; Cache "$work"; };
Dir::Etc { SourceList "$work/sources.list"; SourceParts "$work/none"; };
Dir::Etc { Preferences "$work/none/preferences"; PreferencesParts "$work/none"; };
Debug::NoLocking "true";
END
apt-get -c "$work/apt.conf" -qq update
apt-get -c "$work/apt.conf" -qq install --download-only --no-install-recommends "$@"

# Newer releases keep everything under /usr, and count on this link.
mkdir -p "$work/tree/usr/lib"
ln -s usr/lib "$work/tree/lib"
for package in "$work"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$work/tree"
done

# An absolute link would lead to this machine's own files.
find "$work/tree" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$work/tree$(readlink "$link")" "$link"
done
mv -T "$work/tree" "$folder"
rm -rf "$work"
