#!/bin/sh
# Runs a program with libclautoflush.so preloaded. Each option only sets a variable.
#
# Every name here starts with caf_: assigning to one that the caller had exported would change the
# program's environment. Tools are run with `command -p`, since PATH is meant for the program.

# Relative to this file, so that the tree can move. `make install` rewrites the line.
caf_libdir=../lib

# The caller's preloads are for the program too: in our tools they could print or fail.
caf_preload=${LD_PRELOAD-}
unset LD_PRELOAD

caf_spaces=$(printf ' \t\n\r')
caf_bom=$(printf '\357\273\277')

help() {
    printf '%s\n' "\
Usage: clautoflush [OPTION]... [--] PROGRAM [ARGUMENT]...
Run an OpenCL program, inserting the clFlush calls that it forgot.

  --mode=MODE          fix (default); check: report, insert nothing;
                       eager: flush after every enqueue; off
  --delay-ms=N         flush work left unflushed for N ms (default 10; 0: never)
  --log=LEVEL          quiet; warn (default): own trouble and hang reports;
                       info: each missing flush, and a summary; trace: every call
  -q, -v               --log=quiet, --log=info
  --log-file=PATH      append to PATH instead of stderr; %p is the process id
  --log-format=FORMAT  text (default); json: one object a line
  --error-exitcode=N   exit with N instead of 0 if a flush was missing
  --hang-after=S       explain a wait that lasts S seconds (default 30; 0: never)
  --on-hang=ACTION     report (default); abort
  --kernel-dir=PATH    save kernel sources in PATH, for clautoflush-lint
  -h, --help           show this text
  --version            show the version

Each option sets a variable: --delay-ms sets CLAUTOFLUSH_DELAY_MS, and so on.
The exit status is the program's, or 125 if clautoflush failed, 126 if the
program cannot be run, and 127 if it was not found."
}

# One line, whatever bytes a value holds.
fail() {
    printf 'clautoflush: %s\n' "$(printf %s "$1" | LC_ALL=C command -p tr '\001-\037\177' '?')" >&2
    exit 125
}

# Sets caf_variable to the variable behind an option, and fails if there is none.
find_variable() {
    case $1 in
    --mode | --delay-ms | --log | --log-file | --log-format | --error-exitcode | --hang-after | \
        --on-hang | --kernel-dir)
        caf_variable=CLAUTOFLUSH_$(printf %s "${1#--}" | LC_ALL=C command -p tr a-z- A-Z_)
        ;;
    *) fail "unknown option $1; try --help" ;;
    esac
}

# The tests below accept the same values as shim/options.c. Each reads caf_value.
is_one_of() {
    caf_lower=$(printf %s "$caf_value" | LC_ALL=C command -p tr '[:upper:]' '[:lower:]')
    for caf_word; do
        [ "$caf_lower" = "$caf_word" ] && return
    done
    return 1
}

# is_number MOST [decimal]
is_number() {
    case $caf_value in
    *[!0123456789.]* | . | *.*.* | *.????*) return 1 ;;
    *.*) [ $# = 2 ] || return 1 ;;
    esac
    caf_whole=${caf_value%.*}
    caf_whole=${caf_whole#"${caf_whole%%[!0]*}"}
    [ ${#caf_whole} -le ${#1} ] && [ "${caf_whole:-0}" -le "$1" ] || return 1
    case $caf_value in
    *.*[!0]*) [ "$caf_whole" != "$1" ] ;;
    esac
}

# Also makes the path absolute, so that processes started in other folders agree on it.
is_path() {
    case $caf_value in
    /*) ;;
    *) caf_value=${PWD:+${PWD%/}/}$caf_value ;;
    esac
    [ ${#caf_value} -lt 4096 ]
}

# check VARIABLE OPTION EXPECTED TEST...
check() {
    eval "caf_value=\${$1-}"
    caf_value=${caf_value#"$caf_bom"}
    caf_value=${caf_value#"${caf_value%%[!"$caf_spaces"]*}"}
    caf_value=${caf_value%"${caf_value##*[!"$caf_spaces"]}"}
    [ -n "$caf_value" ] || return 0
    caf_variable=$1 caf_source=$1 caf_expected=$3
    case "$caf_given " in *" $2 "*) caf_source=$2 ;; esac
    shift 3
    "$@" || fail "$caf_source=\"$(printf %.64s "$caf_value")\": expected $caf_expected"
    export "$caf_variable=$caf_value"
}

find_library() {
    caf_self=$(command -p readlink -f -- "$0")
    caf_library=${caf_self%/*}/libclautoflush.so
    if [ ! -f "$caf_library" ]; then
        caf_library=$(command -p readlink -f -- "${caf_self%/*}/$caf_libdir")/libclautoflush.so
        [ -f "$caf_library" ] ||
            fail "libclautoflush.so is in neither ${caf_self%/*} nor ${caf_self%/*}/$caf_libdir"
    fi
    # The dynamic linker would only warn, and run the program without the library.
    [ -r "$caf_library" ] || fail "cannot read $caf_library"
    case $caf_library in
    *[:"$caf_spaces"]* | *\$LIB* | *\$ORIGIN* | *\$PLATFORM* | *\$\{*)
        fail "LD_PRELOAD cannot hold a path with a space, a colon or a \$NAME: move $caf_library"
        ;;
    esac
}

# Last, because a sanitizer's runtime must stay first. Any other copy of the library gives way.
preload() {
    caf_kept=$(
        set -f
        IFS=': '
        for caf_entry in $caf_preload; do
            case ${caf_entry##*/} in
            '' | libclautoflush.so) ;;
            *) printf %s: "$caf_entry" ;;
            esac
        done
    )
    export LD_PRELOAD="$caf_kept$caf_library"
}

caf_given=
while [ $# -gt 0 ]; do
    case $1 in
    --) shift && break ;;
    -h | --help) help && exit || exit 125 ;;
    --version) echo "clautoflush @VERSION@" && exit || exit 125 ;;
    -q) export CLAUTOFLUSH_LOG=quiet ;;
    -v) export CLAUTOFLUSH_LOG=info ;;
    -?*=*)
        find_variable "${1%%=*}"
        caf_given="$caf_given ${1%%=*}"
        export "$caf_variable=${1#*=}"
        ;;
    -?*)
        find_variable "$1"
        [ $# -gt 1 ] || fail "$1 needs a value; try --help"
        caf_given="$caf_given $1"
        export "$caf_variable=$2"
        shift
        ;;
    *) break ;;
    esac
    shift
done

check CLAUTOFLUSH_MODE --mode 'fix, check, eager or off' is_one_of fix check eager off
check CLAUTOFLUSH_DELAY_MS --delay-ms 'a whole number from 0 to 1000000' is_number 1000000
check CLAUTOFLUSH_LOG --log 'quiet, warn, info or trace' is_one_of quiet warn info trace
check CLAUTOFLUSH_LOG_FILE --log-file 'a shorter path' is_path
check CLAUTOFLUSH_LOG_FORMAT --log-format 'text or json' is_one_of text json
check CLAUTOFLUSH_ERROR_EXITCODE --error-exitcode 'a whole number from 0 to 255' is_number 255
check CLAUTOFLUSH_HANG_AFTER --hang-after 'seconds from 0 to 1000000, with up to 3 decimals' \
    is_number 1000000 decimal
check CLAUTOFLUSH_ON_HANG --on-hang 'report or abort' is_one_of report abort
check CLAUTOFLUSH_KERNEL_DIR --kernel-dir 'a shorter path' is_path

[ $# -gt 0 ] || fail "no program to run; try --help"
find_library
preload

# Some shells' exec would take such a name for an option, and others do not know `--`.
case $1 in -?*) exec env -- "$@" ;; esac
exec "$@"
