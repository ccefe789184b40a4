#!/usr/bin/env bash
# On a bare system: the README's snippet with the least packages, an install, the demo, and then MPI in the same folders.
# shellcheck source=test/matrix/common.sh
source test/matrix/common.sh
checkout=$PWD

# project FOLDER: the README's program, and its snippet as it stands there.
project() {
    mkdir "$1"
    block README.md cpp 'int main' >"$1/solver.cpp"
    block README.md cmake add_subdirectory >"$1/CMakeLists.txt"
}

# The peak of a Gaussian falls as (1 + 4t)^(-3/2), which is 0.414 at t = 0.2. The nearest cells have a hundredth less.
builds_and_runs() {
    cmake -S "$1" -B "$1/build" "${@:2}"
    cmake --build "$1/build"
    [[ $("$1/build/solver") == 'peak 0.41'* ]] || fail "the README's program prints $("$1/build/solver")"
}

apt_get update
apt_get install g++ cmake ninja-build libboost-dev
project /vendored
ln -s "$checkout" /vendored/suri
builds_and_runs /vendored

bash -ec "$(block docs/using.md sh 'cmake --install')"
project /installed
sed -i 's/^add_subdirectory(suri)/find_package(suri REQUIRED)/' /installed/CMakeLists.txt
builds_and_runs /installed -DCMAKE_PREFIX_PATH="$HOME/.local"

./dev demo
[[ -s build/diffusion3d.png ]] || fail "the demo drew no picture"
built=$(find build/demo -type f -executable -not -path '*/CMakeFiles/*')
[[ $built == build/demo/example/diffusion3d ]] || fail "the demo has built $built"

if cmake -S test/matrix/ranks -B /ranks >/ranks.log 2>&1; then fail "suri::mpi exists without MPI"; fi
says /ranks.log 'links suri::mpi, which is missing; it needs MPI'
apt_get install libopenmpi-dev openmpi-bin
extremes_on_ranks /ranks mpiexec
