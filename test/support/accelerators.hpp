#pragma once

#include "catch.hpp"

#include <suri/suri.hpp>

#include <boost/mp11/list.hpp>

#include <vector>

#if SURI_GPU_COMPILER || defined(SURI_EXTERNAL_ACCELERATOR)
using Accelerators = boost::mp11::mp_list<suri::AccDefault>;
using AcceleratorsAndMock = Accelerators;
#else
#include "mock_gpu.hpp"

using Accelerators = suri::Backends;
/// For tests whose kernels need no barriers.
using AcceleratorsAndMock = boost::mp11::mp_push_back<suri::Backends, test::AccMockGpu>;
#endif

namespace test {

using suri::Index;

/// The backend's first and last device.
template <class Acc>
std::vector<suri::Device<Acc>> devices() {
    std::vector<suri::Device<Acc>> found{suri::Device<Acc>(0)};
    if (int const count = suri::device_count<Acc>(); count > 1)
        found.emplace_back(count - 1);
    return found;
}

template <class Acc, class T, int N>
std::vector<T> download(suri::Queue<Acc> const& queue, suri::Buffer<T, N, Acc> const& buffer) {
    std::vector<T> values(static_cast<std::size_t>(product(buffer.extents())));
    suri::copy(queue, values, buffer);
    suri::wait(queue);
    return values;
}

template <class T, class Acc, int N>
suri::Buffer<T, N, Acc> filled(suri::Queue<Acc> const& queue, suri::Vec<N> const& extents, T value) {
    auto const buffer = suri::alloc<T>(queue, extents);
    suri::fill(queue, buffer, value);
    return buffer;
}

template <class T, class Acc, int N>
suri::Buffer<T, N, Acc> uploaded(suri::Queue<Acc> const& queue, suri::Vec<N> const& extents,
                                 std::vector<T> const& values) {
    auto const buffer = suri::alloc<T>(queue, extents);
    suri::copy(queue, buffer, values);
    suri::wait(queue);
    return buffer;
}

template <class T, class Acc>
suri::Buffer<T, 1, Acc> uploaded(suri::Queue<Acc> const& queue, std::vector<T> const& values) {
    return uploaded(queue, suri::Vec<1>(values.size()), values);
}

/// `function` of 0, 1, ... below `count`.
template <class Function>
auto tabulate(Index count, Function function) {
    std::vector<decltype(function(count))> values;
    values.reserve(static_cast<std::size_t>(count));
    for (Index i = 0; i < count; ++i)
        values.push_back(function(i));
    return values;
}

/// The position of element `number` of a dense array, x fastest.
template <int N>
suri::Vec<N> position_of(Index number, suri::Vec<N> const& extents) {
    suri::Vec<N> position;
    for (int axis = 0; axis < N; ++axis) {
        position[axis] = number % extents[axis];
        number /= extents[axis];
    }
    return position;
}

} // namespace test
