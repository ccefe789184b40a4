#!/usr/bin/env bash
# choosing_hdf5.sh FOLDER LIBRARY: the HDF5 that a user names is taken, or else a warning says why not.
cd "$(dirname "$0")/../.." || exit
# shellcheck source=test/matrix/common.sh
source test/matrix/common.sh
work=$1 library=$2
rm -rf "$work"

# package VERSION: an installed HDF5 as its own CMake build leaves it, which accepts no other minor version.
package() {
    local prefix=$work/$1
    mkdir -p "$prefix"/{cmake,include,lib}
    touch "$prefix/include/hdf5.h"
    cp "$library" "$prefix/lib/libhdf5.so"
    cat >"$prefix/cmake/hdf5-config.cmake" <<END
set(HDF5_INCLUDE_DIR "$prefix/include")
if(NOT TARGET hdf5-shared)
    add_library(hdf5-shared SHARED IMPORTED)
endif()
set_target_properties(hdf5-shared PROPERTIES
    IMPORTED_CONFIGURATIONS RELEASE IMPORTED_LOCATION_RELEASE "$prefix/lib/libhdf5.so")
END
    cat >"$prefix/cmake/hdf5-config-version.cmake" <<END
set(PACKAGE_VERSION $1)
if("\${PACKAGE_FIND_VERSION_MAJOR}.\${PACKAGE_FIND_VERSION_MINOR}" STREQUAL "${1%.*}")
    set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
END
}

configure() {
    cmake -S . -B "$work/build" -DSURI_{CUDA,HIP,TBB,OPENMP,JIT}=OFF "$@" >"$work/log" 2>&1 || fail "$(cat "$work/log")"
}

# An installed Suri must name the library's file, since its users have no such target.
uses() {
    grep -qF "$work/$1/lib/libhdf5.so" "$work"/build/CMakeFiles/Export/*/suri-io.cmake || fail "HDF5 $1 is not used"
    if grep Warning "$work/log"; then fail "$(cat "$work/log")"; fi
}

for version in 1.8.20 1.14.6 2.1.0; do package $version; done
configure -DHDF5_DIR="$work/1.14.6/cmake"
uses 1.14.6
configure -DHDF5_DIR="$work/2.1.0/cmake/"
uses 2.1.0
configure -DHDF5_DIR="$work/1.14.6"
uses 1.14.6
configure
uses 1.14.6
configure -DHDF5_DIR="$work/1.8.20/cmake"
says "$work/log" "cannot use $work/1.8.20/cmake, which HDF5_DIR or HDF5_ROOT names: HDF5 1.8.20 is older"
configure -DHDF5_DIR="$work/nowhere" -DSURI_TBB=ON -DTBB_DIR="$work/nowhere"
says "$work/log" "ignoring HDF5_DIR=$work/nowhere"
says "$work/log" "ignoring TBB_DIR=$work/nowhere"
configure
says "$work/log" "ignoring HDF5_DIR=$work/nowhere"

# A prefix with no CMake package, after the system's HDF5 has been found in this folder; then from the environment.
package 1.12.0
rm -r "$work/1.12.0/cmake"
configure -DHDF5_DIR="$work/1.12.0"
uses 1.12.0
HDF5_DIR=$work/1.12.0 configure --fresh
uses 1.12.0
