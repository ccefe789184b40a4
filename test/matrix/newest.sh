#!/usr/bin/env bash
# newest.sh FOLDER: the tests with conda-forge's newest g++, gfortran and CMake, and with its libraries.
# shellcheck source=test/matrix/common.sh
source test/matrix/common.sh
work=$1

conda_forge "$work/tools" gcc gxx gfortran cmake libboost-devel tbb-devel catch2 cli11 libpng zlib 'hdf5=*=nompi*' libnetcdf openmpi
export PATH=$work/tools/bin:$PATH CC=gcc CXX=g++ FC=gfortran LDFLAGS=-Wl,-rpath,$work/tools/lib
g++ --version
cmake --version
cmake --preset release -B "$work/build" -DCMAKE_PREFIX_PATH="$work/tools" -DSURI_CUDA=OFF -DSURI_HIP=OFF \
    -DSURI_BENCHMARKS=OFF
has_tests "$work/build" ranks io host_fortran tbb jit
cmake --build "$work/build" -j "$(nproc)" -- -k 0
SURI_JIT_CACHE=$work/cache ctest --test-dir "$work/build" --label-exclude 'toolchains|readers' --output-on-failure -j "$(nproc)"
