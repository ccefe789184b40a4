// The argument names a race to plant. Under TSan, the fibers backend must report it, and without an argument nothing.
#include <suri/suri.hpp>

#include <string_view>

namespace {

struct Neighbours {
    void operator()(suri::Accelerator auto const& acc, bool barrier, auto out) const {
        auto& slots = suri::shared<int[256], struct Slots>(acc);
        int const self = suri::thread_number(acc);
        for (int round = 0; round < 3; ++round) {
            slots[self] = self;
            suri::sync_block(acc);
            out[suri::index<suri::Grid, suri::Threads>(acc)] = slots[suri::block_size(acc) - 1 - self];
            if (barrier)
                suri::sync_block(acc);
        }
    }
};

struct Total {
    void operator()(suri::Accelerator auto const& acc, bool atomic, auto total) const {
        int const count = suri::sync_block_count(acc, true);
        if (suri::thread_number(acc) == 0 && atomic)
            suri::atomic_add(acc, &total[0], count);
        else if (suri::thread_number(acc) == 0)
            total[0] += count;
    }
};

/// The block that ends last reads the results of all the others.
struct LastBlock {
    void operator()(suri::Accelerator auto const& acc, bool fenced, auto ended, auto parts) const {
        auto const blocks = static_cast<int>(suri::extent<suri::Grid, suri::Blocks>(acc));
        parts[suri::index<suri::Grid, suri::Blocks>(acc)] = 1;
        if (fenced)
            suri::fence(acc);
        if (suri::atomic_add(acc, &ended[0], 1) == blocks - 1)
            for (int block = 1; block < blocks; ++block)
                parts[0] += parts[block];
    }
};

/// The blocks hand a count on, from the last to the first.
struct HandOn {
    void operator()(suri::Accelerator auto const& acc, auto turn, auto count) const {
        auto const own = static_cast<int>(suri::index<suri::Grid, suri::Blocks>(acc));
        while (suri::atomic_load<suri::Scope::device, suri::MemoryOrder::acquire>(acc, &turn[0]) != own) {
        }
        ++count[0];
        suri::atomic_store<suri::Scope::device, suri::MemoryOrder::release>(acc, &turn[0], own - 1);
    }
};

} // namespace

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): that fails the test
    std::string_view const planted = argc > 1 ? argv[1] : "";
    auto const queue = suri::make_queue<suri::AccFibers>();
    auto const out = suri::alloc<int>(queue, 9 * 256);
    auto const counter = suri::alloc<int>(queue, 1);
    suri::launch(queue, suri::WorkDiv<1>{.blocks = 2, .threads = 64}, Neighbours{}, planted != "barrier", out);
    suri::launch(queue, suri::WorkDiv<1>{.blocks = 9, .threads = 256}, Neighbours{},
                 planted != "barrier_in_large_block", out);
    suri::launch(queue, suri::WorkDiv<1>{.blocks = 9, .threads = 256}, Total{}, planted != "atomic", out);
    suri::fill(queue, counter, 0);
    suri::launch(queue, suri::WorkDiv<1>{.blocks = 300}, LastBlock{}, planted != "fence", counter, out);
    suri::fill(queue, counter, 3);
    suri::launch(queue, suri::WorkDiv<1>{.blocks = 4}, HandOn{}, counter, out);

    auto const first = suri::make_queue<suri::AccFibers>(suri::QueueKind::asynchronous);
    auto const second = suri::make_queue<suri::AccFibers>(suri::QueueKind::asynchronous);
    for (int round = 0; round < 30; ++round) {
        suri::fill(first, counter, round);
        suri::wait_for(second, suri::record(first));
        suri::fill(second, counter, 0);
        suri::wait(second);
    }
}
