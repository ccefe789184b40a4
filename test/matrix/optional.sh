#!/usr/bin/env bash
# On a bare system: no optional dependency, then all of them in the same build folder, then each one missing alone.
# shellcheck source=test/matrix/common.sh
source test/matrix/common.sh

# Each is a name, what Suri says without it, and its packages. OpenMP and CUDA have none that could be removed.
dependencies=(
    'openmp|no openmp backend|'
    'cuda|no cuda backend|'
    'tbb|no tbb backend|libtbb-dev'
    'hip|no hip backend|libamdhip64-dev hipcc rocm-device-libs'
    'hipcc|no hip backend|hipcc'
    'mpi|no suri::mpi|libopenmpi-dev openmpi-bin'
    'hdf5|no checkpoints|libhdf5-dev'
    'netcdf|no classic NetCDF|libnetcdf-dev'
    'png|no pictures|libpng-dev'
    'context|barriers on a CPU will be slow|libboost-context1.74-dev'
    'hwloc|since hwloc was not found|libhwloc-dev'
    'fortran|leaving out the Fortran|gfortran'
    'llvm|no suri-simd|llvm-19-dev'
    'cli11|leaving out the examples|libcli11-dev'
    'catch2|leaving out the tests, since Catch2|catch2'
    'benchmark|leaving out the benchmarks|libbenchmark-dev'
    'openblas|leaving out the DGEMM|libopenblas-openmp-dev'
    'hypre|leaving out the comparisons with hypre|libhypre-dev'
)
export PATH=/opt/cuda/bin:$PATH

# The packages that depend on one stay, so that it is missing alone.
take_away() {
    case $1 in
    openmp) mv "$omp_header"{,.away} ;;
    cuda) mv /opt/cuda{,.away} ;;
    *) dpkg --remove --force-depends "${@:2}" >/dev/null 2>&1 ;;
    esac
}

put_back() {
    case $1 in
    openmp) mv "$omp_header"{.away,} ;;
    cuda) mv /opt/cuda{.away,} ;;
    *) apt_get install --fix-broken "${@:2}" ;;
    esac
}

# works OPTION...: the whole project configures, its libraries build and install, and a user's program runs with them.
works() {
    cmake --preset release -DCMAKE_CXX_FLAGS_RELEASE= -B /project "$@" >/project.log
    cmake -S . -B /libraries -DCMAKE_CXX_FLAGS_RELEASE= "$@" >/dev/null
    cmake --build /libraries
    rm -rf /prefix
    cmake --install /libraries --prefix /prefix >/dev/null
    cmake -S test/packaging/files -B /user --fresh -DCMAKE_PREFIX_PATH=/prefix >/dev/null
    cmake --build /user --target files classic
    local answer
    answer=$(cd /user && ./files)
    [[ $answer == '42 42' ]] || { says /project.log 'no checkpoints' && [[ $answer == '42 "two.h5" needs HDF5'* ]]; } ||
        fail "the user's program prints $answer"
    answer=$(cd /user && ./classic)
    [[ $answer == 42 ]] || { says /project.log 'no classic NetCDF' && [[ $answer == *'lacks libnetcdf'* ]]; } ||
        fail "the user's program that reads NetCDF prints $answer"
}

apt_get update
apt_get install g++ cmake ninja-build libboost-dev
omp_header=$(g++ -print-file-name=include/omp.h)
take_away openmp
take_away cuda
echo "== all missing"
works
for dependency in "${dependencies[@]}"; do
    IFS='|' read -r name phrase _ <<<"$dependency"
    [[ $name == openblas || $name == hypre ]] || says /project.log "$phrase"
done

echo "== only the tests' and the examples' own packages"
apt_get install catch2 libcli11-dev
works
cmake --build /project --target conformance run_steps diffusion3d
ctest --test-dir /project --output-on-failure --no-tests=error --tests-regex '^(conformance|run_steps|example_command_line)$'

echo "== none missing"
for dependency in "${dependencies[@]}"; do
    IFS='|' read -r name _ <<<"$dependency"
    read -ra packages <<<"${dependency##*|}"
    put_back "$name" "${packages[@]}"
done
works
# Python and clang serve only tests, and are not in the list above.
if grep -- '-- Suri: ' /project.log | grep -vE 'Suri: using|Python lacks|need python3 and clang'; then
    fail "something is still missing"
fi

for dependency in "${dependencies[@]}"; do
    IFS='|' read -r name phrase _ <<<"$dependency"
    read -ra packages <<<"${dependency##*|}"
    echo "== $name missing"
    take_away "$name" "${packages[@]}"
    works --fresh
    says /project.log "$phrase"
    put_back "$name" "${packages[@]}"
done
