// BabelStream's five operations on Suri, and their comparison with a native form.
#pragma once

#include "compare.hpp"

#include <suri/algorithm/reduce.hpp>
#include <suri/suri.hpp>

namespace bench {

enum class Stream : std::uint8_t { copy, mul, add, triad, dot };

inline constexpr long stream_count = 1L << 25;
inline constexpr double stream_scale = 0.25;

template <Stream Op>
struct StreamKernel {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto a, auto b, auto c, double scale) const {
        for (auto i : suri::elements(acc, a.extents())) {
            if constexpr (Op == Stream::copy)
                a[i] = b[i];
            else if constexpr (Op == Stream::mul)
                a[i] = scale * b[i];
            else if constexpr (Op == Stream::add)
                a[i] = b[i] + c[i];
            else
                a[i] = b[i] + scale * c[i];
        }
    }
};

/// `native(a, b, c)` does the operation `repeats` times, waits, and returns the dot product or 0.
/// Both sides work on the same arrays: where a system happens to put their pages is worth several per cent.
template <Stream Op, class Acc>
void compare_stream(benchmark::State& state, double target, int repeats, auto const& native) {
    auto const queue = suri::make_queue<Acc>();
    auto const a = suri::alloc<double>(queue, stream_count);
    auto const b = suri::alloc<double>(queue, stream_count);
    auto const c = suri::alloc<double>(queue, stream_count);
    std::vector<double> values(stream_count);
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = static_cast<double>(i % 1000);
    for (auto const& buffer : {a, b, c})
        suri::fill(queue, buffer, 2.0);
    suri::copy(queue, b, values);

    double dot = 0;
    auto const ours = [&] {
        for (int i = 0; i < repeats; ++i) {
            if constexpr (Op == Stream::dot)
                dot = suri::transform_reduce(queue, 0.0, suri::Plus{}, suri::Times{}, b, c);
            else
                suri::launch(queue, stream_count, StreamKernel<Op>{}, a, b, c, stream_scale);
        }
        suri::wait(queue);
    };
    auto const baseline = [&] { dot = native(a.data(), b.data(), c.data()); };
    auto const result_of = [&](auto const& side) {
        suri::fill(queue, a, -1.0);
        suri::wait(queue);
        side();
        suri::copy(queue, values, a);
        suri::wait(queue);
        return std::pair(values, std::exchange(dot, 0));
    };
    int const arrays = Op == Stream::add || Op == Stream::triad ? 3 : 2;
    if (require(state, result_of(ours) == result_of(baseline), "the results differ"))
        compare(state, at_least(target), ours, baseline, 8.0 * arrays * stream_count * repeats);
}

} // namespace bench

#define SURI_STREAM_COMPARISON(function, op, pairs)                                                                    \
    SURI_COMPARISON(function<bench::Stream::op>, pairs)->Name(#function "_" #op)

#define SURI_STREAM_COMPARISONS(function, pairs)                                                                       \
    SURI_STREAM_COMPARISON(function, copy, pairs);                                                                     \
    SURI_STREAM_COMPARISON(function, mul, pairs);                                                                      \
    SURI_STREAM_COMPARISON(function, add, pairs);                                                                      \
    SURI_STREAM_COMPARISON(function, triad, pairs);                                                                    \
    SURI_STREAM_COMPARISON(function, dot, pairs)
