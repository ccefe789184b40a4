#!/usr/bin/env bash
# command_line.sh DIFFUSION3D CMAKE HAS_PNG: the options that all examples share, as a user meets them.
set -euo pipefail
example=$1 cmake=$2 has_png=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# refuses PHRASE ARGUMENT...: a non-zero exit, and one line of error that holds the phrase.
refuses() {
    local phrase=$1
    shift
    if "$example" "$@" >out 2>err; then fail "accepted $*"; fi
    if [[ $(wc -l <err) != 1 ]] || ! grep -qF -- "$phrase" err; then fail "$*: $(cat err)"; fi
}

# json KEY: from the last line of the file "out", read by CMake's parser.
json() {
    tail -n 1 out >last
    # shellcheck disable=SC2016
    echo 'file(READ last text)
          string(JSON value GET "${text}" ${KEY})
          message("${value}")' >get.cmake
    "$cmake" -DKEY="$1" -P get.cmake 2>&1
}

holds() {
    awk "BEGIN { exit !($1) }" || fail "$1"
}

export SURI_BANDWIDTH=10
help=$("$example" --help)
for option in --size --steps --backend --output --json; do
    [[ $help == *"$option"* ]] || fail "--help lacks $option"
done

refuses --size --size 0
refuses --size --size -4
refuses --size --size 12.5
refuses --size --size many
refuses --size --size 99999999999999999999
refuses --size --size
refuses --steps --steps -1
refuses serial --backend abacus
refuses --bogus --bogus
refuses 'cannot allocate' --size 100000
refuses overflow --size 9000000000
refuses --output --output missing/picture.png

# Until it feels the walls, the hot spot is a Gaussian whose peak falls as (1 + 4t)^-3/2. An odd size has a cell on it.
SURI_BANDWIDTH=0 "$example" --size 063 --steps 40 --json >out
[[ $(json size) == 63 && $(json steps) == 40 ]] || fail "size or steps in $(cat last)"
holds "($(json peak) / (100 * (1 + 4 * 40 * (10 / 63)^2 / 8)^-1.5) - 1)^2 < 0.01^2"
holds "($(json heat_drift))^2 < 1e-24"
holds "($(json t_eff_gbs) * 1e9 * $(json seconds_per_step) / (2 * 8 * 63^3) - 1)^2 < 1e-12"
holds "$(json bandwidth_gbs) > 0"
grep -q 'T_eff .* memory bandwidth' out || fail "no T_eff beside the bandwidth"

"$example" --size 1 --steps 0 --json >out
[[ $(json peak) == 100 ]] || fail "no steps changed the field"

if [[ $has_png == 1 ]]; then
    mkdir 'a "folder"'
    "$example" --size 8 --steps 1 --output 'a "folder"' --json >out
    [[ $(json picture) == 'a "folder"/diffusion3d.png' && $(ls -A 'a "folder"') == diffusion3d.png ]] || fail "no picture"
    echo old >kept.png
    refuses 'cannot allocate' --size 100000 --output kept.png
    [[ $(cat kept.png) == old ]] || fail "a failed run changed its output file"
fi
