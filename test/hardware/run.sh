#!/usr/bin/env bash
# shellcheck disable=SC2317 # The parts are called by name.
# run.sh BUILD_FOLDER [PART...]: the parts of `./dev gpu`, with the most valuable first.
#
# Each part builds what it needs, and is stopped at its time limit. A failure stops nothing else. The folder gets a log
# for each part, and summary.txt, which also keeps the parts that earlier calls have run.
set -uo pipefail
export PATH=$PATH:/usr/local/cuda/bin
all_parts=(conformance figures sanitizer examples generated)
jobs=$(nproc)

# A part writes its findings to the descriptor 3, and returns whether all is well.

build() {
    cmake --build "$folder" -j "$jobs" --target "$@" -- -k 0 && return
    echo "could not build all of $*; the tests need Catch2, the examples CLI11, and the figures Google Benchmark" >&3
    return 1
}

# run_tests CTEST_OPTION...: a test that is skipped has found no GPU, which counts as a failure.
run_tests() {
    local output status=0
    output=$(ctest --preset gpu -j "$((jobs < 8 ? jobs : 8))" --timeout "$((limit / 2))" "$@" | tee -a /dev/stderr) || status=1
    grep -E 'tests passed|^\s+[0-9]+ - ' <<<"$output" >&3
    if grep -q '(Skipped)' <<<"$output"; then
        echo "CUDA cannot use this GPU; is its driver too old?" >&3
        status=1
    fi
    return "$status"
}

# measure PROGRAM [OPTION...]: a missed target is a finding, and not a failure.
measure() {
    build "$1" || return
    "$folder/benchmark/$1" "${@:2}" | tee -a /dev/stderr |
        sed -nuE 's|^([^/ ]+).* (ratio [0-9].*)|\1: \2|p; s|^([^/ ]+).*(ERROR.*)|\1: \2|p' >&3
}

# The portability layer goes first, so that its result is there even if the rest takes too long to build.
conformance() {
    local status=0
    build cuda_conformance || status=1
    run_tests --tests-regex '^cuda_conformance$' || status=1
    build cuda_tests || status=1
    run_tests --exclude-regex '^(example_|cuda_conformance$)' && return "$status"
}

figures() {
    measure gpu_benchmarks
}

# check TOOL PROGRAM: some tests make calls that must fail, so the tool does not report those.
check() {
    local log=$folder/sanitizer_$1_${2##*/}.log status=0
    timeout --foreground "$((limit / 2))" compute-sanitizer --tool "$1" --report-api-errors no --error-exitcode 1 \
        "$folder/test/$2" >"$log" 2>&1 || status=$?
    case $status in
    0) echo "$1 ${2##*/}: clean" ;;
    124) echo "$1 ${2##*/}: ran out of time; see $log" ;;
    *) echo "$1 ${2##*/}: FAILED; see $log" ;;
    esac >&3
    return "$status"
}

sanitizer() {
    local status=0 tool program checks=()
    build cuda_tests || status=1
    for program in cuda_{conformance,run_steps,run_reduce,solver_parts} jit/cuda_{jit,fused_kernel} autodiff/cuda_autodiff \
        solve/cuda_solve; do
        for tool in memcheck initcheck racecheck; do
            [[ $tool != racecheck || $program == *fused* ]] || continue
            check "$tool" "$program" &
            checks+=($!)
        done
    done
    for program in "${checks[@]}"; do wait "$program" || status=1; done
    return "$status"
}

examples() {
    local status=0
    build examples || status=1
    run_tests --tests-regex '^example_' && return "$status"
}

generated() {
    measure jit_benchmarks
}

write_summary() {
    local part
    {
        nvidia-smi --query-gpu=name,driver_version --format=csv,noheader
        nvcc --version | grep release
        for part in "${all_parts[@]}"; do
            echo
            cat "$folder/$part.result" 2>/dev/null || echo "$part: not run"
        done
    } >"$folder/summary.txt"
}

# A part may take eight minutes on 16 cores, and longer on fewer.
limit=${SURI_GPU_PART_SECONDS:-$((470 * 16 / (jobs < 16 ? jobs : 16)))}
if [[ $1 == --part ]]; then
    folder=$2
    "$3"
    exit
fi

folder=$1
shift
parts=("${@:-${all_parts[@]}}")
for part in "${parts[@]}"; do
    [[ " ${all_parts[*]} " == *" $part "* ]] && continue
    echo "dev: there is no part \"$part\"; choose among ${all_parts[*]}" >&2
    exit 2
done

failed=0
for part in "${parts[@]}"; do
    echo "dev: $part, with its log in $folder/$part.log"
    start=$SECONDS status=0
    : >"$folder/$part.log"
    timeout --kill-after 5 "$limit" bash "$0" --part "$folder" "$part" \
        >>"$folder/$part.log" 2>&1 3>"$folder/$part.findings" </dev/null &
    # timeout has a process group of its own, which an interrupt from the terminal would not reach.
    trap 'kill $!; exit 130' INT TERM
    wait $! || status=$?
    case $status in
    0) verdict=passed ;;
    124 | 137) verdict="STOPPED at its limit" failed=1 ;;
    *) verdict=FAILED failed=1 ;;
    esac
    {
        echo "$part: $verdict, after $((SECONDS - start)) s"
        sed 's/^\s*/  /' "$folder/$part.findings"
    } | tee "$folder/$part.result"
    write_summary
done
echo "dev: the summary is in $folder/summary.txt"
exit "$failed"
