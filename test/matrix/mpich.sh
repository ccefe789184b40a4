#!/usr/bin/env bash
# On a bare system: the tests of ranks on Debian's MPICH. Then Open MPI's HDF5 is refused beside it.
# shellcheck source=test/matrix/common.sh
source test/matrix/common.sh

apt_get update
apt_get install g++ gfortran cmake ninja-build libboost-dev libboost-context-dev libcli11-dev libpng-dev catch2 procps \
    mpich libmpich-dev libhdf5-mpich-dev
cmake --preset release
has_tests build/release ranks ranks_survival ranks_fortran_host
cmake --build build/release --target ranks faults end_before_gpu examples
gcc -O2 -shared -fPIC test/matrix/yield_when_idle.c -o /yield.so
LD_PRELOAD=/yield.so ctest --preset release --label-regex ranks

apt_get remove libhdf5-mpich-dev
apt_get install libhdf5-openmpi-dev
cmake -S . -B /mixed -DMPI_EXECUTABLE_SUFFIX=.mpich >/mixed.log
says /mixed.log 'was built for another MPI'
apt_get install libhdf5-dev
cmake -S . -B /mixed
grep -q 'hdf5/serial' /mixed/build.ninja || fail "the serial HDF5 is not used"
