#pragma once

#include "compare.hpp"

#include <suri/suri.hpp>

namespace bench {

struct TouchPages {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto bytes) const {
        for (suri::Index const page : suri::elements(acc, bytes.extents() / 4096))
            bytes[4096 * page] = 1;
    }
};

/// Allocates 64 MiB, writes to each of its pages, and releases it.
template <class Acc>
void compare_pool(benchmark::State& state) {
    auto const queue = suri::make_queue<Acc>();
    auto const cycle = [&](bool pooled) {
        for (int i = 0; i < 5; ++i) {
            auto const bytes = suri::alloc<char>(queue, {.pooled = pooled}, 64 << 20);
            suri::launch(queue, bytes.extents() / 4096, TouchPages{}, bytes);
            suri::wait(queue);
        }
    };
    compare(state, at_least(10), [&] { cycle(true); }, [&] { cycle(false); });
    suri::trim_pool(queue.device());
}

} // namespace bench
