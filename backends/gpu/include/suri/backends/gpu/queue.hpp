#pragma once

#include <suri/backends/gpu/accelerator.hpp>
#include <suri/backends/gpu/devices.hpp>
#include <suri/runtime/work_div.hpp>

namespace suri::detail::gpu {

/// A stream of its own, which does not wait for the runtime's default stream.
template <class Api>
class Queue {
public:
    explicit Queue(int device) : device_(device) {
        DeviceScope<Api> const scope(device_);
        scope.require();
        check<Api>(Api::create_stream(&stream_), {"creating a queue"});
    }

    Queue(Queue const&) = delete;
    Queue& operator=(Queue const&) = delete;

    // The runtime finishes the stream's work before it releases it.
    ~Queue() {
        if (DeviceScope<Api> const scope(device_); scope.entered())
            static_cast<void>(Api::destroy_stream(stream_));
    }

    template <class I, int N, class Kernel, class... Args>
    void launch(WorkDiv<N> const& division, Kernel const& kernel, Args const&... args) {
        static_assert(Api::compiles_kernels, "a GPU launch needs the GPU's compiler, but this file is compiled for the "
                                             "host alone; call suri_use_backend on its CMake target");
        if constexpr (Api::compiles_kernels) {
            DeviceScope<Api> const scope(device_);
            scope.require();
            Accelerator<Api, N, I> const acc{Vec<N, I>(division.elements),
                                             static_cast<int>(with_rank<3>(division.blocks)[2]),
                                             static_cast<int>(with_rank<3>(division.threads)[2])};
            auto const status = Api::launch(stream_, Vec<3, int>(fold(division.blocks)),
                                            Vec<3, int>(fold(division.threads)), kernel, acc, args...);
            check<Api>(status, {"launch of \"", type_name<Kernel>(), "\" with ", division.blocks, " blocks of ",
                                division.threads, " threads"});
        }
    }

    void copy(Transfer const& transfer) {
        DeviceScope<Api> const scope(device_);
        scope.require();
        auto const& [to, from, extents, to_pitches, from_pitches] = transfer;
        // One call takes a plane of rows, unless they lie further apart than the runtime allows.
        bool const by_planes =
            extents[1] > 1 && greater(to_pitches[1], from_pitches[1]) <= description<Api>(device_).max_copy_pitch;
        Vec<4> const calls{1, by_planes ? 1 : extents[1], extents[2], extents[3]};
        Vec<4> at;
        do {
            auto* const target = to + dot(at, to_pitches);
            auto const* const source = from + dot(at, from_pitches);
            check<Api>(by_planes ? Api::copy_rows(stream_, target, to_pitches[1], source, from_pitches[1], extents[0],
                                                  extents[1])
                                 : Api::copy(stream_, target, source, extents[0]),
                       {"copy"});
        } while (advance(at, calls));
    }

    void wait() {
        DeviceScope<Api> const scope(device_);
        scope.require();
        check<Api>(Api::wait_for_stream(stream_), {"queued work"});
    }

private:
    int device_;
    typename Api::Stream stream_{};
};

} // namespace suri::detail::gpu
