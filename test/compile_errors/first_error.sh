#!/bin/sh
# first_error.sh PHRASE COMPILER ARGUMENT...: passes if the compiler's first error holds the phrase.
phrase=$1
shift
first=$(LC_ALL=C "$@" 2>&1 | grep -m 1 'error:')
echo "first error: $first"
echo "$first" | grep -qF "$phrase"
