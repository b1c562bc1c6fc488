#!/bin/sh
# headers.sh COMPILER [FLAG]...: says what to do if the OpenCL headers are missing or too old.
set -eu

finds() {
    header=$1
    shift
    echo "#include <$header>" | "$@" -DCL_TARGET_OPENCL_VERSION=120 -E -x c - >/dev/null 2>&1
}

# A compiler that does not work at all is left to say so itself.
if finds CL/cl_icd.h "$@" || ! finds stdlib.h "$@"; then
    exit 0
elif finds CL/cl.h "$@"; then
    problem="these are older"
else
    problem='none were found. On Debian and Ubuntu, try "make deps"'
fi
cat >&2 <<END
clautoflush needs OpenCL-Headers v2020.03.13 or later, and $problem.
To build with Khronos's own, which need no installing:
    git clone https://github.com/KhronosGroup/OpenCL-Headers
    make CPPFLAGS=-IOpenCL-Headers
END
exit 1
