#!/usr/bin/env bash
# faults.sh PROGRAM MPIEXEC: whatever goes wrong, all ranks stop, and one message names the rank and the cause.
set -uo pipefail
program=$1 mpiexec=$2
unset OMP_NUM_THREADS

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# stops CASE PATTERN [LINES]
stops() {
    local output status
    # Open MPI 4.1's launcher can deadlock after an abort, when all ranks have ended. It then needs SIGKILL, and another try.
    for _ in 1 2; do
        output=$(timeout --kill-after=5 25 "$mpiexec" -n 4 "$program" "$1" 2>&1)
        status=$?
        ((status == 137)) || break
    done
    ((status != 0 && status != 124 && status != 137)) || fail "$1 ended with $status: $output"
    [[ $(grep -c '^suri: ' <<<"$output") =~ ^${3:-1}$ && $output =~ $2 ]] || fail "$1: $output"
}

stops all_throw 'suri: rank [0-3]: a region of "T"'
stops two_throw 'suri: rank [23]: a region of "T"'
stops one_returns 'suri: rank 1 has ended.* in a run of 5 steps'
stops returns_early 'suri: rank 1 has ended.* in ranks_of'
stops stage_throws 'suri: rank 2: no more particles'
stops stage_exits 'suri: rank 2: it has ended in the middle of a step'
stops disagree 'rank 3 has a run of 4 steps'
stops short 'suri: rank 0: rank 1 has sent 8 bytes where 16 were expected'
# MPICH gives this error to the handler of MPI_COMM_WORLD, which is the program's, and so stops in its own words.
stops long 'suri: rank 0: MPI has failed.*longer than expected|Fatal error in internal_Testall' '[01]'
stops crosswise 'threads are at work on equal grids' 2

# warns CASE PATTERN: it says so once, and goes on.
warns() {
    local output
    output=$(timeout 25 "$mpiexec" -n 4 "$program" "$1" 2>&1) || fail "$1 has failed: $output"
    [[ $(grep -c '^suri: ' <<<"$output") == 1 && $output =~ $2 ]] || fail "$1: $output"
}

warns in_turn 'threads have made equal grids'
warns profile_by_root 'rank 0 has written points of "P" that lie over other ranks'
warns profile_cut 'the split cuts the grid along y'
warns profile_seen '"P" is now whole on every rank'

share=$(($(nproc) / 4))
output=$(timeout 25 "$mpiexec" --bind-to none -n 4 "$program") || fail "a sound program: $output"
[[ $output == "sum 12 with $((share > 0 ? share : 1)) threads" ]] || fail "four ranks on $(nproc) cores: $output"
output=$(timeout 25 "$mpiexec" -n 4 "$program" own_mpi) || fail "a program that starts MPI: $output"
[[ $output == 'sum 12 '* ]] || fail "a program that starts MPI: $output"
[[ $("$program") == 'sum 12 '* ]] || fail "without a launcher"
