#!/usr/bin/env bash
# survival.sh ACOUSTIC3D MPIEXEC: a job of four ranks is killed again and again, and goes on with three to the same bits.
set -euo pipefail
example=$1 mpiexec=$2
scratch=$(mktemp -d)
job=
trap '[[ -z $job ]] || ranks_of $job | xargs -r kill -KILL; rm -rf "$scratch"' EXIT
cd "$scratch"
RANDOM=7

fail() {
    echo "FAILED: $*: $(cat out)" >&2
    exit 1
}

# ranks_of LAUNCHER: they are Open MPI's children, and MPICH's grandchildren.
ranks_of() {
    pgrep --exact "${example##*/}" --parent "$1,$(pgrep --delimiter , --parent "$1")"
}

options=(--size 24 --json --series run.csv --every 3 --checkpoint run.h5)

# await COMMAND...
await() {
    local deadline=$((SECONDS + 100))
    until "$@"; do ((SECONDS < deadline)) || fail "waited in vain for $*"; done
}

# Starts a job that saves after every step and never ends, and returns when it has saved.
start() {
    local restart=()
    [[ ! -e run.h5 ]] || restart=(--restart run.h5)
    touch started
    "$mpiexec" -n 4 "$example" "${options[@]}" --steps 1000000 --checkpoint-every 1 "${restart[@]}" >out 2>&1 &
    job=$!
    await test run.h5 -nt started
    mapfile -t ranks < <(ranks_of $job)
}

has_draft() {
    compgen -G 'run.h5.part-*' >/dev/null
}

mid_write=0
for ((round = 0; round < 4 || mid_write < 2; ++round)); do
    ((round < 30)) || fail "no job was killed while it wrote"
    start
    sleep "0.0$((RANDOM % 10))$((RANDOM % 10))"
    ((round % 2 == 0)) || await has_draft
    kill -KILL "${ranks[@]}" 2>/dev/null || true
    if wait $job; then fail "a killed job has succeeded"; fi
    if has_draft; then ((++mid_write)); fi
done

start
kill -TERM "${ranks[2]}"
wait $job || fail "SIGTERM is no clean stop"
job=
[[ $(tail -n 1 out) =~ \"stopped\":\ \"signal\",\ \"steps_done\":\ ([0-9]+) ]] || fail "no word of the stop"
steps=$((BASH_REMATCH[1] + 40))
if has_draft; then fail "drafts are left"; fi

# results RANKS OPTION...
results() {
    "$mpiexec" -n "$1" "$example" "${options[@]}" --steps $steps "${@:2}" >out 2>&1 || fail "$*"
    grep -E '^(checksum|loudest):' out
    cksum run.csv run.h5
}

resumed=$(results 3 --restart run.h5)
rm run.csv run.h5
[[ $(results 1) == "$resumed" ]] || fail "the job has ended with $resumed"
