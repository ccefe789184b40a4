#!/usr/bin/env bash
# bssn.sh FOLDER BACKEND: Einstein's equations against known answers, and a black hole for 20 M.
set -euo pipefail
folder=$1 backend=$2
# shellcheck source=test/example/results.sh
source "$(dirname "$0")/results.sh"

run bssn --reference
near flat_error 0 0
near order 4 0.05
near error 0 3e-8
near diagonal_order 4 0.05
near constraint_order_4 4 0.25
near constraint_order_8 8 0.5 # Operators of sixth order give less than 6.
if [[ $3 == 1 ]]; then
    near spill_bytes_split 0 0
    (($(value spill_bytes_whole) > 0)) || fail "the whole kernel does not spill: $last"
fi

run bssn
near time 20 1e-9
near least_lapse 0.1 0.05
near hamiltonian 0 0.03
near momentum 0 0.03
