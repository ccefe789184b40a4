#!/bin/sh
# if_processor_has.sh FEATURE COMMAND...: runs the command, or exits with CTest's code for a skipped test.
grep -qw "$1" /proc/cpuinfo || exit 77
shift
exec "$@"
