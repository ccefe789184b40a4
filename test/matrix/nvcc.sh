#!/usr/bin/env bash
# On a bare system with the nvcc in /opt/cuda, and the packages that docs/developing.md unpacks: all that `./dev gpu`
# runs is built. Then a user's programs build with no architecture given.
# shellcheck source=test/matrix/common.sh
source test/matrix/common.sh
export PATH=/opt/cuda/bin:$PATH

apt_get update
apt_get install g++ cmake ninja-build
nvcc --version
steps=$(block docs/developing.md sh 'dpkg -x')
bash -ec "$(grep -v './dev gpu' <<<"$steps")"
export CMAKE_PREFIX_PATH=$PWD/deps/usr

cmake --preset gpu -DCMAKE_CUDA_ARCHITECTURES=90 # `native` would need a GPU.
has_tests build/gpu cuda_conformance cuda_jit example_solvers
cmake --build build/gpu -j "$(nproc)" --target cuda_programs -- -k 0
[[ -x build/gpu/benchmark/gpu_benchmarks ]] || fail "there are no benchmarks"
ctest --preset gpu --tests-regex 'presence|coexistence' --no-tests=error

# Suri chooses the architecture if it enables CUDA. A project that has done so itself has nvcc's default.
cmake -S test/front_door -B /users -DSURI_SOURCE="$PWD" -DBACKEND=cuda
cmake --build /users --target block_sum diffusion
if grep -q 'CMAKE_CUDA_ARCHITECTURES:STRING=52' /users/CMakeCache.txt; then fail "Suri has chosen sm_52"; fi
echo 'enable_language(CUDA)' >/with_cuda.cmake
cmake -S test/front_door -B /users --fresh -DSURI_SOURCE="$PWD" -DBACKEND=cuda \
    -DCMAKE_PROJECT_front_door_INCLUDE=/with_cuda.cmake
cmake --build /users --target block_sum diffusion
