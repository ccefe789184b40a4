#!/usr/bin/env bash
# other_mpis.sh FOLDER: a user's program on MPICH 3.4, and on Intel MPI.
# shellcheck source=test/matrix/common.sh
source test/matrix/common.sh
work=$1

# Their compiler wrappers would call compilers of their own, so CMake is given their files.
# with_mpi PREFIX
with_mpi() {
    extremes_on_ranks "$1/build" "$1/bin/mpiexec" -DMPI_SKIP_COMPILER_WRAPPER=ON -DMPI_SKIP_GUESSING=ON \
        -DMPI_CXX_LIB_NAMES=mpi -DMPI_mpi_LIBRARY="$1/lib/libmpi.so" -DMPI_CXX_INCLUDE_PATH="$1/include" \
        -DMPI_CXX_COMPILER_INCLUDE_DIRS="$1/include" -DSURI_IO=OFF
}

conda_forge "$work/mpich" 'mpich=3.4.*=h*'
with_mpi "$work/mpich"

python3 -m venv "$work/intel"
"$work/intel/bin/pip" install --quiet --no-deps impi-devel impi-rt
PATH=$work/intel/bin:$PATH I_MPI_FABRICS=shm with_mpi "$work/intel"
