#!/usr/bin/env bash
# examples.sh FOLDER MPIEXEC CMAKE: each solver prints the same results, and draws the same picture, on any ranks.
set -euo pipefail
folder=$1 mpiexec=$2 cmake=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# results RANKS EXAMPLE ARGUMENT...: the last line without its timings, and the picture's checksum.
results() {
    "$mpiexec" -n "$1" "$folder/$2" "${@:3}" --json --output picture.png 2>errors >out || fail "$*: $(cat errors)"
    [[ $(grep -c '^{' out) == 1 && $(grep -c "\"ranks\": $1," out) == 1 ]] || fail "$*: $(cat out)"
    tail -n 1 out | sed -E 's/"(ranks|seconds_per_step|t_eff_gbs|bandwidth_gbs|cost_ratio)": [^,]*, //g'
    cksum picture.png
}

# same 'RANKS...' EXAMPLE ARGUMENT...
same() {
    local expected found ranks
    expected=$(results 1 "${@:2}")
    for ranks in $1; do
        found=$(results "$ranks" "${@:2}")
        [[ $found == "$expected" ]] || fail "$2 on $ranks ranks: $found, but on one: $expected"
    done
}

counts='2 3 4 7 8'
same "$counts" diffusion3d --size 21 --steps 9
same "$counts" acoustic3d --size 20 --steps 30
same "$counts" stokes2d --size 21 --steps 20
same "$counts" stokes3d --size 11 --steps 9
same "$counts" shallow_ice --size 30 --steps 20
same "$counts" convection --size 6 --steps 2
same "$counts" porosity_waves --size 20 --steps 3
same "$counts 27" mhd --size 10 --steps 2
same "3 4" euler --size 15 --steps 4
same "3 8" elastic --size 18 --steps 60
same "3 4" lattice_boltzmann --size 10 --steps 9
same "3 4" cavity --size 14 --steps 3
same "3 4" taylor_green --size 9 --steps 2
same "3 4" ice_inversion --size 20 --steps 5 --iterations 3
same "3 4" waveform_inversion --size 16 --steps 30 --iterations 2
same 3 mhd --size 6 --steps 1 --backend fibers
if [[ -x $folder/bssn ]]; then same "2 7" bssn --size 14 --steps 2; fi

"$mpiexec" -n 2 "$folder/diffusion3d" --size 16 --steps 2 --timeline timeline.json >out 2>&1 || fail "$(cat out)"
# shellcheck disable=SC2016
echo 'file(READ timeline.json text)
      string(JSON category GET "${text}" traceEvents 1 cat)
      message("${category}")' >read.cmake
[[ $("$cmake" -P read.cmake 2>&1) == pack ]] || fail "the timeline is no JSON: $(cat timeline.json)"

if "$mpiexec" -n 3 "$folder/diffusion3d" --size 0 >out 2>&1; then fail "accepted a size of 0"; fi
[[ $(grep -c -- --size out) == 1 ]] || fail "not one message: $(cat out)"
