// Counts normal samples into bins: each block in its shared memory first, so that few atomics reach global memory.
#include "common/example.hpp"

#include <suri/random.hpp>

constexpr int bins = 64; // from -4 to 4; the outermost also hold the tails

struct Sample {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto samples) const {
        for (auto i : suri::elements(acc, samples.extents())) {
            suri::Philox random(1, i);
            samples[i] = suri::normal<float>(random);
        }
    }
};

struct Count {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto samples, auto counts) const {
        auto& own = suri::shared<unsigned[bins], struct Own>(acc);
        suri::logical_threads(acc, bins, [&](int bin) { own[bin] = 0; });
        suri::sync_block(acc);
        for (auto i : suri::elements(acc, samples.extents())) {
            auto const bin = static_cast<int>(suri::clamp((samples[i] + 4) * (bins / 8.0F), 0, bins - 1));
            suri::atomic_add<suri::Scope::block>(acc, &own[bin], 1);
        }
        suri::sync_block(acc);
        suri::logical_threads(acc, bins, [&](int bin) { suri::atomic_add(acc, &counts[bin], own[bin]); });
    }
};

constexpr auto simulate = [](auto const& queue, example::Run& run) {
    auto samples = suri::alloc<float>(queue, run.size);
    auto counts = suri::alloc<suri::Index>(queue, bins);
    suri::launch(queue, run.size, Sample{}, samples);
    suri::fill(queue, counts, 0);

    auto const blocks = suri::ceil_div(run.size, 16384);
    run.repeat(queue, [&] {
        suri::fill(queue, counts, 0);
        suri::launch(queue, suri::make_block_div(queue.device(), blocks, 256), Count{}, samples, counts);
    });

    std::vector<suri::Index> host(bins);
    suri::copy(queue, host, counts);
    suri::wait(queue);
    suri::Index counted = 0;
    suri::Index within_one = 0;
    for (std::size_t bin = 0; bin < bins; ++bin) {
        counted += host[bin];
        within_one += bin >= 3 * bins / 8 && bin < 5 * bins / 8 ? host[bin] : 0;
    }
    run.report("counted", static_cast<double>(counted));
    run.report("within_one_sigma", static_cast<double>(within_one) / static_cast<double>(run.size));
};

int main(int argc, char** argv) {
    return example::main(argc, argv, {"histogram", "A histogram of normal samples", "samples", 1 << 23, 10}, simulate);
}
