// Compiled once for the host, and once for the programs that test a GPU.
#ifdef NEEDS_CUDA
#include <suri/backends/cuda.hpp>
#endif

namespace test {

bool can_run() { // NOLINT(misc-use-internal-linkage): declared in main.cpp
#if defined(NEEDS_CUDA)
    return suri::device_count<suri::AccCuda>() > 0;
#else
    return true;
#endif
}

} // namespace test
