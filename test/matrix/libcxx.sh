#!/usr/bin/env bash
# libcxx.sh FOLDER: the tests with clang and its own standard library.
# shellcheck source=test/matrix/common.sh
source test/matrix/common.sh
work=$1

cmake --preset clang -B "$work" -DCMAKE_CXX_FLAGS=-stdlib=libc++ -DSURI_CUDA=OFF -DSURI_HIP=OFF \
    -DSURI_BENCHMARKS=OFF -DSURI_SEPARATE_SOURCES=OFF
has_tests "$work" ranks io openmp tbb jit
cmake --build "$work" -j "$(nproc)" -- -k 0
[[ $(ldd "$work/test/units") == *libc++* ]] || fail "the tests do not use libc++"
SURI_JIT_CACHE=$work/cache ctest --test-dir "$work" --label-exclude 'toolchains|readers' --output-on-failure -j "$(nproc)"
