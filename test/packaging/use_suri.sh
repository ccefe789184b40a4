#!/usr/bin/env bash
# use_suri.sh CASE FOLDER BACKEND...: builds a user's project against this checkout, from nothing, in FOLDER.
set -euo pipefail
case=$1 work=$2
shift 2
root=$(cd "$(dirname "$0")/../.." && pwd)
rm -rf "$work"
mkdir -p "$work"
cd "$work"
export CMAKE_GENERATOR=Ninja

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# What a user need not have.
without=()
for package in Catch2 CLI11 benchmark PNG HDF5 netCDF; do
    without+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
done

programs=(axpy block_sum diffusion acoustic)

# front_door BACKEND OPTION...: builds the programs, and runs them. With no GPU, they must say so.
front_door() {
    local on=$1 program
    shift
    cmake -S "$root/test/front_door" -B front_door -DBACKEND="$on" --no-warn-unused-cli "${without[@]}" "$@"
    cmake --build front_door -j 1 --target "${programs[@]}"
    for program in "${programs[@]}"; do
        if ! "front_door/$program" 2>error; then
            if [[ $on != cuda && $on != hip ]] || ! grep -q "no $on device" error; then fail "$program on $on: $(cat error)"; fi
        fi
    done
}

# refused PHRASE OPTION...: configuring the front door fails with the phrase.
refused() {
    local phrase=$1
    shift
    if cmake -S "$root/test/front_door" -B refused --fresh "$@" >log 2>&1; then fail "accepted $*"; fi
    tr -s ' \n' ' ' <log | grep -qF "$phrase" || fail "$(cat log)"
}

# ported OPTION...: suri_port gets fparser by itself, and translates again when an included file changes.
ported() {
    cp -r "$root/test/packaging/port" 'the sources'
    python3 -m venv --without-pip bare_python
    cmake -S 'the sources' -B ported -DPython3_EXECUTABLE="$work/bare_python/bin/python" "$@"
    cmake --build ported -j 1
    [[ $(SURI_PORT_STATISTICS=1 ported/heat 2>&1) == *' 2.00'*'suri: 3 calls of stages'* ]] || fail "$(ported/heat)"
    sed -i s/0.25/0.5/ 'the sources/rate.inc'
    cmake --build ported -j 1
    [[ $(ported/heat) == ' 4.00' ]] || fail "the included file's change was missed: $(ported/heat)"
    # With a fault planted in the copy's Fortran, verifying names the first point that differs.
    sed -i 's/2\*old/3*old/' ported/heat_suri_port/sources/heat.f90
    cmake --build ported -j 1
    if SURI_PORT_VERIFY=1 ported/heat 2>error; then fail "a difference was not found"; fi
    grep -qF 'heat.f90:7: new(5, 5) is -4 in the Fortran, but 0 in the stage' error || fail "$(cat error)"
}

case $case in
add_subdirectory)
    for backend in "$@"; do front_door "$backend" -DSURI_SOURCE="$root"; done
    ;;
find_package)
    cmake -S "$root" -B suri --no-warn-unused-cli "${without[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_{HDF5,netCDF}=OFF
    cmake --build suri -j 1
    cmake --install suri --prefix first
    rm -rf suri
    mv first moved
    programs=(block_sum)
    front_door fibers -DCMAKE_PREFIX_PATH="$work/moved" -DCMAKE_DISABLE_FIND_PACKAGE_{CUDAToolkit,TBB}=ON
    # With the sanitizers' switch, a program is instrumented and Suri's libraries are not.
    cmake -S "$root/test/packaging/races" -B races -DCMAKE_PREFIX_PATH="$work/moved" -DSURI_SANITIZE=thread
    cmake --build races
    races/race || fail "a race was reported in a correct program"
    [[ $(races/race atomic 2>&1) == *'data race'*'kernel Total, block'* ]] || fail "a lost update was not reported"
    refused 'set it to thread, address or OFF' -DCMAKE_PREFIX_PATH="$work/moved" -DBACKEND=fibers -DSURI_SANITIZE=threads
    rm -rf front_door
    programs+=(diffusion)
    with_mpi=OFF
    if compgen -G 'moved/lib*/cmake/suri/suri-mpi.cmake' >/dev/null; then with_mpi=ON; fi
    for backend in "$@"; do front_door "$backend" -DCMAKE_PREFIX_PATH="$work/moved" -DWITH_MPI=$with_mpi; done
    if [[ ${HAS_HDF5:-} == 1 ]]; then
        cmake -S "$root/test/packaging/files" -B files -DCMAKE_PREFIX_PATH="$work/moved"
        cmake --build files
        [[ $(files/files) == '42 42' ]] || fail "$(files/files)"
        [[ ${HAS_NETCDF:-} != 1 || $(files/classic) == 42 ]] || fail "$(files/classic)"
        [[ $(SURI_JIT_CACHE='' files/generated) == 42 ]] || fail "$(files/generated)"
    fi
    if [[ ${HAS_FORTRAN:-} == 1 ]]; then
        cmake -S "$root/test/packaging/fortran" -B fortran -DCMAKE_PREFIX_PATH="$work/moved"
        cmake --build fortran -j 1
        fortran/host
        if [[ ${CAN_PORT:-} == 1 ]]; then ported "-DCMAKE_PREFIX_PATH=$work/moved" -G 'Unix Makefiles'; fi
    fi
    if [[ ${HAS_SIMD_TOOL:-} == 1 ]]; then
        cmake -S "$root/test/packaging/find_simd" -B find_simd -DCMAKE_PREFIX_PATH="$work/moved" -DCMAKE_BUILD_TYPE=Release
        [[ $(cmake --build find_simd --target sweep_find_simd) == *'unit stride     22.2%'* ]] || fail "suri_find_simd"
        echo '#include <suri/simd/pack.hpp>
            int main(int n, char**) { return int((suri::Pack<double, 2>(n) - 1)[0]); }' >packs.cpp
        [[ $(moved/bin/suri-simd packs.cpp) == *'saw 2 floating-point'* ]] || fail "suri-simd does not find Suri's headers"
    fi
    refused 'needs OpenMP' -DCMAKE_PREFIX_PATH="$work/moved" -DBACKEND=openmp -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON
    ;;
ranks)
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    programs=(diffusion acoustic)
    front_door "$1" -DSURI_SOURCE="$root" -DWITH_MPI=ON
    for ranks in 2 3 4 7 8; do
        [[ $(mpiexec -n $ranks front_door/diffusion) == 'peak temperature 66.816647' ]] || fail "diffusion on $ranks ranks"
        mpiexec -n $ranks front_door/acoustic || fail "acoustic on $ranks ranks"
    done
    ;;
missing_backend)
    refused 'needs the CUDA Toolkit' -DSURI_SOURCE="$root" -DBACKEND=cuda -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON
    refused 'needs oneTBB' -DSURI_SOURCE="$root" -DBACKEND=tbb -DCMAKE_DISABLE_FIND_PACKAGE_TBB=ON
    refused "needs ROCm's HIP" -DSURI_SOURCE="$root" -DBACKEND=hip -DSURI_HIP=OFF
    refused 'no backend "opnemp"' -DSURI_SOURCE="$root" -DBACKEND=opnemp
    ;;
own_mpi)
    # MPI::MPI_CXX is the project's own alias, and then what its own failed search has left.
    printf 'add_library(own INTERFACE)\nadd_library(MPI::MPI_CXX ALIAS own)\n' >alias.cmake
    options=(-DSURI_SOURCE="$root" -DBACKEND=serial -DWITH_MPI=ON -DCMAKE_PROJECT_front_door_INCLUDE="$work/alias.cmake")
    cmake -S "$root/test/front_door" -B own "${options[@]}"
    echo 'find_package(MPI)' >alias.cmake
    refused 'links suri::mpi, which is missing; it needs MPI' "${options[@]}" -DMPI_SKIP_COMPILER_WRAPPER=ON \
        -DMPI_SKIP_GUESSING=ON -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON
    ;;
fetch_content)
    backend=$1
    # A repository of the working tree, so that uncommitted changes count.
    git init -q -b main repository
    cp -r "$root"/{CMakeLists.txt,LICENSE,backends,benchmark,cmake,example,include,src,test} repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm snapshot
    cmake -S "$root/test/packaging/parent" -B parent -DSURI_URL="file://$work/repository" -DBACKEND="$backend" \
        -DBUILD_TESTING=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    cmake --build parent -j 1
    [[ $(parent/main) == "$backend 42" && $(parent/plain_link) == "serial 42" ]] || fail "wrong results"
    [[ $(ctest --test-dir parent -N) == *'Total Tests: 0'* ]] || fail "the parent has our tests"
    if grep -E -- '-march|-Wall|-Wextra|-Wconversion|-O[0-9]|suri-src/(test|example|benchmark)' \
        parent/compile_commands.json; then fail "the parent has our flags or programs"; fi
    cmake --install parent --prefix installed
    [[ ! -e installed ]] || fail "the parent installs our files"
    ;;
portability_layer)
    # The lower storey must stand with the upper one gone.
    mkdir suri
    cp -r "$root"/{CMakeLists.txt,backends,cmake,include,src} suri
    rm -r suri/backends/mpi
    for folder in suri/include/suri/*/ suri/src/*/; do
        [[ $folder =~ /(core|simd|kernel|runtime|memory|algorithm)/$ ]] || rm -r "$folder"
    done
    options=(-DSURI_SOURCE="$work/suri" -DSURI_STENCIL=OFF -DBACKEND=serial)
    cmake -S "$root/test/front_door" -B lower "${options[@]}"
    cmake --build lower -j 1 --target axpy
    lower/axpy
    if grep -iE '^(MPI|HDF5|netcdf|PNG)\w*:' lower/CMakeCache.txt; then fail "it looked for the upper storey's libraries"; fi
    if cmake --build lower --target diffusion >log 2>&1; then fail "a stencil was built with no stencil library"; fi
    grep -q 'configure it with SURI_STENCIL=ON' log || fail "$(cat log)"
    refused 'it needs MPI 3 (and SURI_MPI=ON and SURI_STENCIL=ON)' "${options[@]}" -DWITH_MPI=ON
    ;;
plugins)
    # Also without Boost.Context, so that the barrier runs on the C library's contexts, and without HDF5 and hwloc.
    cmake -S "$root/test/packaging/plugins" -B plugins -DSURI_SOURCE="$root" -DCMAKE_DISABLE_FIND_PACKAGE_{boost_context,HDF5,hwloc}=ON
    cmake --build plugins -j 1
    hits=$(plugins/main)
    [[ $hits == '0 1, 2 visits' ]] || fail "the second library did not get the first one's memory and attachments: $hits"
    [[ $(plugins/files) == '42 "two.h5" needs HDF5'* ]] || fail "$(plugins/files)"
    ;;
toy_backend)
    cmake -S "$root/test/packaging/toy" -B toy -DSURI_SOURCE="$root"
    cmake --build toy -j 1
    toy/conformance
    ;;
*)
    fail "no case $case"
    ;;
esac
