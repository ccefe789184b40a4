#pragma once

#include <suri/algorithm/select.hpp>
#include <suri/backends/hip.hpp>

#if defined(__HIP__) && __has_include(<rocprim/device/device_select.hpp>)
// rocPRIM 5.3 uses these headers without including them.
#include <cstring>
#include <iostream>

#include <rocprim/device/device_select.hpp>

namespace suri::detail {

template <>
struct VendorSelect<AccHip> {
    static constexpr bool exists = true;

    template <class T, class Test>
    static void run(Queue<AccHip> const& queue, T* out, T const* in, Index size, Test const& test, Index* count,
                    void* scratch, std::size_t& bytes) {
        queue.model().call_library("copy_if", [&](hipStream_t stream) {
            return rocprim::select(scratch, bytes, in, out, count, static_cast<std::size_t>(size), test, stream);
        });
    }
};

} // namespace suri::detail
#endif
