# shellcheck shell=bash
# What the matrix's scripts share. They run at the top of a checkout.
set -euo pipefail
export CMAKE_GENERATOR=Ninja

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# apt_get ARGUMENT...: for scripts on a bare system.
apt_get() {
    DEBIAN_FRONTEND=noninteractive apt-get -y -qq --no-install-recommends "$@" >/dev/null
}

# conda_forge FOLDER PACKAGE...
conda_forge() {
    command -v micromamba >/dev/null || fail "this case needs micromamba, to get packages from conda-forge"
    micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# nvcc_from_conda FOLDER [VERSION]: nvcc with its runtime and headers, and no host compiler. The default is the newest.
nvcc_from_conda() {
    conda_forge "$1" "cuda-nvcc-impl${2:+=$2}" cuda-cudart-static cuda-cudart-dev cuda-cccl
}

# block PAGE LANGUAGE PHRASE: the page's first block of code in that language that holds the phrase.
block() {
    awk -v opening="\`\`\`$2" -v phrase="$3" '
        inside && /^```/ { if (index(text, phrase)) { printf "%s", text; found = 1; exit } inside = 0; next }
        inside { text = text $0 "\n" }
        $0 == opening { inside = 1; text = "" }
        END { exit !found }' "$1" || fail "$1 has no block with $3"
}

# says LOG PHRASE: CMake breaks its messages into lines, so this joins them.
says() {
    [[ $(tr -s ' \n' ' ' <"$1") == *"$2"* ]] || fail "no word of \"$2\" in: $(cat "$1")"
}

# has_tests FOLDER NAME...: a missing package leaves tests out, which must not pass for success.
has_tests() {
    local name
    for name in "${@:2}"; do
        [[ $(ctest --test-dir "$1" -N -R "^$name\$") == *'Total Tests: 1' ]] || fail "$1 has no test $name"
    done
}

# extremes_on_ranks FOLDER MPIEXEC OPTION...: builds a user's program with suri::mpi, and runs it on three ranks.
extremes_on_ranks() {
    cmake -S test/matrix/ranks -B "$1" "${@:3}"
    cmake --build "$1"
    local found
    found=$(OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
        "$2" -n 3 "$1/extremes")
    [[ $found == '3 ranks: -0.984375 to 0.984375' ]] || fail "$2 gives $found"
}
