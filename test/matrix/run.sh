#!/usr/bin/env bash
# run.sh [CASE...]: tries Suri on other systems and toolchains. docs/machines.md says what each case covers.
cd "$(dirname "$0")/../.." || exit
# shellcheck source=test/matrix/common.sh
source test/matrix/common.sh
unset SURI_WERROR # These are users' builds.

cases=(first_use debian12 debian13 mpich other_mpis newest libcxx nvcc_oldest nvcc_newest optional)
oldest_cuda=$(grep -oP '^set.SURI_OLDEST_CUDA \K[0-9.]+' cmake/SuriDependencies.cmake)

# run_case CASE FOLDER
run_case() {
    local work=$2 bare=(bash test/matrix/bare.sh "$2")
    case $1 in
    first_use | mpich) "${bare[@]}" bookworm bash "test/matrix/$1.sh" ;;
    debian12) "${bare[@]}" bookworm bash test/matrix/readme.sh ;;
    debian13) "${bare[@]}" trixie bash test/matrix/readme.sh arm ;;
    other_mpis | newest | libcxx) bash "test/matrix/$1.sh" "$work" ;;
    nvcc_oldest)
        nvcc_from_conda "$work/opt/cuda" "$oldest_cuda"
        "${bare[@]}" bookworm bash test/matrix/nvcc.sh
        ;;
    nvcc_newest)
        nvcc_from_conda "$work/opt/cuda"
        "${bare[@]}" bookworm bash test/matrix/nvcc.sh
        ;;
    optional)
        nvcc_from_conda "$work/opt/cuda"
        "${bare[@]}" bookworm bash test/matrix/optional.sh
        ;;
    esac
}

for name in "$@"; do
    [[ " ${cases[*]} " == *" $name "* ]] || fail "there is no case \"$name\"; choose from: ${cases[*]}"
done
(($# > 0)) || set -- "${cases[@]}"
((EUID == 0)) || fail "making a bare system needs root"

failed=()
for name in "$@"; do
    work=$PWD/build/matrix/$name
    rm -rf "$work"
    mkdir -p "$work"
    SECONDS=0
    # Inside a condition, `set -e` would not hold.
    run_case "$name" "$work" >"$work.log" 2>&1 &
    if wait $!; then
        echo "matrix: $name passed in $SECONDS s"
        rm -rf "$work"
    else
        tail -n 40 "$work.log"
        echo "matrix: $name FAILED; see $work.log, and its files in $work"
        failed+=("$name")
    fi
done
((${#failed[@]} == 0)) || fail "${failed[*]}"
