# shellcheck shell=bash
# Running an example in $folder on $backend, and checking its results.
# shellcheck disable=SC2154

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# run EXAMPLE ARGUMENT...
run() {
    last=$("$folder/$1" --backend "$backend" --json "${@:2}" | tail -n 1)
    [[ $last == *"\"backend\": \"$backend\""* ]] || fail "$1 did not run on $backend: $last"
}

value() {
    [[ $last =~ \"$1\":\ ([-0-9.e+]+) ]] || fail "no $1 in $last"
    echo "${BASH_REMATCH[1]}"
}

# near KEY EXPECTED TOLERANCE
near() {
    local found
    found=$(value "$1")
    awk "BEGIN { exit !((($found) - ($2))^2 <= ($3)^2) }" || fail "$1 is not $2: $last"
}
