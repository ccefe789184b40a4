#pragma once

#include "../example/dgemm.hpp"
#include "compare.hpp"

#include <suri/random.hpp>

namespace bench {

/// `library(queue, n, a, b, c)` multiplies dense matrices whose columns are contiguous.
template <class Acc>
void compare_dgemm(benchmark::State& state, double target, auto const& library) {
    constexpr int n = 2048;
    auto const queue = suri::make_queue<Acc>();
    auto const a = suri::alloc<double>(queue, n, n);
    auto const b = suri::alloc<double>(queue, n, n);
    auto const c = suri::alloc<double>(queue, n, n);
    std::vector<double> values(std::size_t{n} * n);
    suri::Philox random(1);
    for (auto const& matrix : {a, b}) {
        for (double& value : values)
            value = suri::uniform(random) - 0.5;
        suri::copy(queue, matrix, values);
        suri::wait(queue);
    }

    auto const ours = [&] {
        example::multiply(queue, a, b, c);
        suri::wait(queue);
    };
    auto const baseline = [&] {
        library(queue, n, a.data(), b.data(), c.data());
        suri::wait(queue);
    };
    auto const result_of = [&](auto const& side) {
        suri::fill(queue, c, 0);
        side();
        suri::copy(queue, values, c);
        suri::wait(queue);
        return values;
    };
    if (require(state, agree(result_of(ours), result_of(baseline), 1e-11), "the results differ"))
        compare(state, at_least(target), ours, baseline);
}

} // namespace bench
