#!/bin/sh
# deps.sh [GOAL]...: installs the Debian or Ubuntu packages that those make goals need and that
# are missing. `make deps GOAL` runs it, and passes on make's CHECKER and MACHINE.
set -euf

build='gcc libc6-dev make opencl-c-headers uthash-dev'
lint='clang libjansson-dev libz3-dev llvm-dev'
loader='ocl-icd-opencl-dev'
drivers='clinfo libxrt1 mesa-opencl-icd oclgrind pocl-opencl-icd'
cxx='g++ libboost-dev opencl-clhpp-headers'
programs='clblast-tests clfft-client ffmpeg hashcat python3-numpy python3-opencv
    python3-pyopencl starpu-examples'
pytest='python3-pytest python3-pytest-xdist'
tests="$lint $loader $drivers $cxx $programs $pytest dpkg-dev libdw1 libunwind8 musl-tools"
cross='debian-archive-keyring g++-aarch64-linux-gnu gcc-arm-linux-gnueabihf gcc-i686-linux-gnu
    libc6-dev-i386-cross qemu-user'

# Drivers that some releases do not have. The tests skip those that are absent.
optional='libxrt1 oclgrind'

cross_packages() {
    case ${MACHINE-} in
    x86_64) echo gcc-x86-64-linux-gnu ;;
    aarch64) echo gcc-aarch64-linux-gnu ;;
    arm) echo debian-archive-keyring gcc-arm-linux-gnueabihf ;;
    esac
}

# Beyond the build, which every goal needs.
packages_for() {
    case $1 in
    demo) echo "$loader libdw1 mesa-opencl-icd" ;;
    test | test-programs | mutants) echo "$tests" ;;
    check | check-*) echo "$lint $cxx $loader $pytest clang-format clang-tidy flake8 shellcheck" ;;
    bench) echo "$loader $drivers valgrind" ;;
    soak-fuzz | soak-footprint) echo "$tests" ;;
    soak-real) echo "$tests piglit" ;;
    soak | soak-*) echo "$tests $cross buildah ca-certificates debootstrap piglit" ;;
    debian-*) echo debootstrap ;;
    dist) echo "ca-certificates musl-tools $(cross_packages)" ;;
    deb) [ "${CHECKER-}" = no ] && echo dpkg-dev || echo "dpkg-dev $lint" ;;
    install) [ "${CHECKER-}" != yes ] || echo "$lint" ;;
    */clautoflush-lint) echo "$lint" ;;
    esac
}

fail() {
    printf 'deps: %s\n' "$@" >&2
    exit 1
}

wanted=$build
for goal; do
    wanted="$wanted $(packages_for "$goal")"
done
# shellcheck disable=SC2086 # split into words
wanted=$(printf '%s\n' $wanted | sort -u | paste -s -d ' ')

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    fail "only Debian and Ubuntu are supported, and this system has no apt-get." \
        "Install its equivalents of these packages, then run make without \"deps\":" "$wanted"
fi

# Provided names count: Ubuntu renames libraries (libdw1t64), and a native gcc is a cross gcc too.
# shellcheck disable=SC2016 # these are dpkg's fields
present=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
    sed -n 's/^installed//p' | tr ',\n' '  ')
missing=
for package in $wanted; do
    case $present in
    *" $package "*) ;;
    *) missing="$missing $package" ;;
    esac
done

offered() {
    [ -n "$(apt-cache madison "$1")" ]
}

# Before its first update apt offers nothing at all, which says nothing of the release.
leave_out_unoffered() {
    kept=
    for package in $missing; do
        case " $optional " in
        *" $package "*) if offered make && ! offered "$package"; then continue; fi ;;
        esac
        kept="$kept $package"
    done
    missing=$kept
    [ -n "$missing" ] || exit 0
}

leave_out_unoffered

sudo=
if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || fail "there is no sudo. As root, run: apt-get install$missing"
    sudo=sudo
fi

apt_get() {
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@"
}

# One broken third-party source fails the update, though the packages can still be had.
apt_get update || echo "deps: apt-get update failed; trying the lists at hand" >&2
leave_out_unoffered
echo "deps: installing$missing"
# shellcheck disable=SC2086 # split into words
apt_get install -y --no-install-recommends $missing
