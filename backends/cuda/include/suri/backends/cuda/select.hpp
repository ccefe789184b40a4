#pragma once

#include <suri/algorithm/select.hpp>
#include <suri/backends/cuda.hpp>

#ifdef __CUDACC__
#include <cub/device/device_select.cuh>

namespace suri::detail {

template <>
struct VendorSelect<AccCuda> {
    static constexpr bool exists = true;

    template <class T, class Test>
    static void run(Queue<AccCuda> const& queue, T* out, T const* in, Index size, Test const& test, Index* count,
                    void* scratch, std::size_t& bytes) {
        queue.model().call_library("copy_if", [&](cudaStream_t stream) {
            return cub::DeviceSelect::If(scratch, bytes, in, out, count, static_cast<int>(size), test, stream);
        });
    }
};

} // namespace suri::detail
#endif
