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

# Every Rusticl so far hangs on this. Newer ones flush for a wait across queues by themselves.
name=poll_read_after_flush

echo "The program flushes its kernel, enqueues a read, and polls for the read without a flush."
printf '\n$ %s %s\n' "$scenario" $name
timeout 5 "$scenario" $name
status=$?
if [ $status != 124 ]; then
    echo "demo: the program was meant to hang, but ended with status $status" >&2
    exit 1
fi
echo "(it hangs, and was stopped after 5 s)"

printf '\n$ %s -v %s %s\n' "$launcher" "$scenario" $name
exec timeout 60 "$launcher" -v "$scenario" $name
