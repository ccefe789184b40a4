#!/bin/sh
# first_error.sh PHRASE MOST COMPILER ARGUMENT...: passes if the compiler's first error holds the phrase, and there are
# at most MOST errors.
phrase=$1 most=$2
shift 2
errors=$(LC_ALL=C "$@" 2>&1 | grep 'error:')
echo "$errors"
echo "$errors" | head -n 1 | grep -qF "$phrase" && [ "$(echo "$errors" | wc -l)" -le "$most" ]
