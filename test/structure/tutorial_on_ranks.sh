#!/usr/bin/env bash
# tutorial_on_ranks.sh PROGRAM MPIEXEC: the stencil tutorial's last program passes its own check on four ranks and in
# one process, and both runs write the same series and the same picture.
set -euo pipefail
program=$1 mpiexec=$2

# Lets Open MPI start more ranks than there are cores, also as root.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
mkdir one four
(cd one && "$program")
printed=$(cd four && "$mpiexec" -n 4 "$program")

[[ $printed == 'ranks: 4, '* && $printed != *$'\n'* ]] || fail "four ranks print: $printed"
frames=(four/waves.*.h5)
((${#frames[@]} == 7)) || fail "four ranks write these frames: ${frames[*]}"
for file in waves.csv waves.png waves.xmf; do
    cmp "one/$file" "four/$file"
done
