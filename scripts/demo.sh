#!/bin/sh
# demo.sh LAUNCHER SCENARIO: one program on Mesa's Rusticl, bare and then under the library.
set -u
launcher=$1 scenario=$2

if [ ! -f /etc/OpenCL/vendors/rusticl.icd ]; then
    echo 'demo: Rusticl is not installed; try "make deps demo"' >&2
    exit 1
fi
unset OCL_ICD_FILENAMES
export OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd RUSTICL_ENABLE=llvmpipe LP_CL=1

echo "The program writes on one queue and computes on another, and does not flush the first."
printf '\n$ %s transfer_then_compute\n' "$scenario"
timeout 5 "$scenario" transfer_then_compute
case $? in
124) echo "(it hangs, and was stopped after 5 s)" ;;
0) echo "(no hang: this version of Rusticl flushes the first queue itself)" ;;
*) exit 1 ;;
esac

printf '\n$ %s -v %s transfer_then_compute\n' "$launcher" "$scenario"
exec timeout 60 "$launcher" -v "$scenario" transfer_then_compute
