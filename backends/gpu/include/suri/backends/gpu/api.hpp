// A GPU backend is a table of its vendor's runtime calls and intrinsics; all else is in this folder.
// Runtime calls return an `Api::Status` and act on the calling thread's current device.
//
//   Api::name, Api::Status, Api::Stream, Api::success
//   Api::compiles_kernels                     whether the vendor's compiler is compiling this file
//   Api::describe(status)
//   Api::means_no_device(status), Api::means_no_memory(status)
//   Api::clear_error()                        forgets a failure that has been reported
//   Api::device_count(&count), Api::describe_device(device, &description)
//   Api::current_device(&device), Api::set_device(device), Api::wait_for_device()
//   Api::allocate(&data, bytes), Api::deallocate(data)
//   Api::create_stream(&stream), Api::destroy_stream(stream), Api::wait_for_stream(stream)
//   Api::copy(stream, to, from, bytes)
//   Api::copy_rows(stream, to, to_pitch, from, from_pitch, row_bytes, rows)
//   Api::launch(stream, blocks, threads, body, arguments...)     calls `body(arguments...)` in every thread
//   Api::block_index(), Api::thread_index(), Api::blocks(), Api::threads()     in a kernel, each a Vec<3, int>
#pragma once

#include <suri/core/error.hpp>
#include <suri/runtime/backend.hpp>

#include <string>

namespace suri::detail::gpu {

struct DeviceDescription {
    std::string name;
    DeviceProperties properties; ///< without the name
    Index max_copy_pitch = 0;
};

template <class Api>
void check(typename Api::Status status, Pieces action) {
    if (status != Api::success) {
        Api::clear_error();
        fail({join(action), " failed on ", Api::name, ": ", Api::describe(status)});
    }
}

/// Makes a device current for a scope. The current device belongs to the thread, and the program may rely on its own.
template <class Api>
class DeviceScope {
public:
    explicit DeviceScope(int device) noexcept {
        status_ = Api::current_device(&previous_);
        switched_ = status_ == Api::success && previous_ != device;
        if (switched_)
            status_ = Api::set_device(device);
    }

    DeviceScope(DeviceScope const&) = delete;
    DeviceScope& operator=(DeviceScope const&) = delete;

    ~DeviceScope() {
        if (switched_)
            static_cast<void>(Api::set_device(previous_));
    }

    /// False also while the runtime unloads, when there is nothing left to release.
    bool entered() const { return status_ == Api::success; }
    void require() const { check<Api>(status_, {"selecting the device"}); }

private:
    typename Api::Status status_;
    int previous_ = 0;
    bool switched_ = false;
};

} // namespace suri::detail::gpu
