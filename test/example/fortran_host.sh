#!/usr/bin/env bash
# fortran_host.sh FOLDER MPIEXEC SOLVER COMPILER FLAG...: the port gives the solver's own results, and is small.
set -euo pipefail
folder=$1 mpiexec=$2 solver=$3
# shellcheck source=test/example/results.sh
source "$(dirname "$0")/results.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# compare RANKS OPTION...
compare() {
    last=$("$mpiexec" -n "$1" "$folder/fortran_host" --json "${@:2}" | tail -n 1)
    near largest_difference 0 1e-12
    near ranks "$1" 0
}

for ranks in 1 2 3 4; do
    compare $ranks --size 19 --steps 7 --every 4
    # A slow flow of wavenumber k decays as exp(-ν k² t), and this one has k² = 3 and 1.
    near urms "$(awk -v t=0.926 'BEGIN { print sqrt(0.01 * exp(-0.12 * t) + 0.0002 * exp(-0.04 * t)) }')" 0.001
done

# Four fields go to the device once, and come back for the two later lines of diagnostics.
for ranks in 1 2; do
    compare $ranks --size 7 --steps 6 --every 3 --backend fibers
    near transfers_to_device 4 0
    near transfers_from_device 8 0
done

for options in '--size 2' '--size many' --steps --bogus '--backend abacus'; do
    # shellcheck disable=SC2086
    if "$folder/fortran_host" --steps 1 $options >out 2>err; then fail "accepted $options"; fi
    [[ $(wc -l <err) == 1 ]] || fail "$options: $(cat err)"
done

if "$folder/fortran_host" --size 7 --steps 1 >/dev/full 2>err; then fail "results were lost in silence"; fi
grep -q 'standard output' err || fail "$(cat err)"

(($(grep -c '! port$' "$solver") <= 30)) || fail "the port has more than 30 lines"
grep -v '! port$' "$solver" >own.f90
if grep -v '^!' own.f90 | grep -i suri; then fail "the solver uses Suri outside the port"; fi
"${@:4}" -fsyntax-only own.f90
