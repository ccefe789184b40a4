#!/usr/bin/env bash
# Runs run.sh with stand-ins for a GPU's tools, of which one fails and one hangs.
set -euo pipefail
script=$(dirname "$(realpath "$0")")/run.sh
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/bin" "$folder/benchmark"
export PATH=$folder/bin:$PATH SURI_GPU_PART_SECONDS=4

stand_in() {
    printf '#!/bin/bash\n%s\n' "$2" >"$folder/$1"
    chmod +x "$folder/$1"
}
stand_in bin/nvidia-smi 'echo "A card, 1.0"'
stand_in bin/nvcc 'echo "release 13.0"'
stand_in bin/cmake 'true'
stand_in bin/ctest '[[ $* == *exclude* ]] || { echo "100% tests passed"; exit; }; printf "50%% tests passed\n\t 2 - cuda_jit (Failed)\n"; false'
stand_in bin/compute-sanitizer '[[ $* != *initcheck*reduce ]]'
stand_in benchmark/gpu_benchmarks 'echo "gpu_copy/iterations:30 1 ms ratio=0.5 ratio 0.500, target >= 0.99: MISSED"'
stand_in benchmark/jit_benchmarks 'echo "jit_mhd/iterations:16 1 ms ratio 1.200, target >= 1: met"; sleep 60'

if bash "$script" "$folder"; then exit 1; fi
cat "$folder/summary.txt"
[[ $(grep -oE '^[a-z]+: [A-Za-z]+' "$folder/summary.txt" | xargs) == "conformance: FAILED figures: passed sanitizer: FAILED examples: passed generated: STOPPED" ]]
for finding in 'A card' 'cuda_jit (Failed)' 'gpu_copy: ratio 0.500' 'initcheck cuda_run_reduce: FAILED' \
    'racecheck cuda_fused_kernel: clean' 'jit_mhd: ratio 1.200'; do
    grep -qF "$finding" "$folder/summary.txt"
done

# One part can be run again, and the summary keeps the others.
stand_in bin/compute-sanitizer true
bash "$script" "$folder" sanitizer
grep -q '^sanitizer: passed' "$folder/summary.txt"
grep -q '^conformance: FAILED' "$folder/summary.txt"
[[ $(bash "$script" "$folder" nothing 2>&1) == *'there is no part "nothing"'* ]]
