// Pipelines the skewed tiles of a time block over a CPU's threads. Each thread takes the next column of tiles, and
// makes a call in a tile as soon as the preceding columns have made the same call.
#include <suri/run/cpu/pipeline.hpp>

#include <atomic>
#include <thread>

#include <suri/run/cpu/threads.hpp>

namespace suri::detail {
namespace {

/// Counts the calls that a column has finished, over all of its tiles.
struct alignas(128) Progress {
    std::atomic<Index> calls{0};
};

/// Watches a column that the present column must follow.
class Leader {
public:
    explicit Leader(Progress const* progress) : progress_(progress), seen_(progress == nullptr ? overflow : 0) {}

    void wait_for(Index calls) {
        for (Index tries = 0; seen_ < calls; ++tries) {
            if (tries > 1000) // There may be more threads than cores.
                std::this_thread::yield();
            seen_ = progress_->calls.load(std::memory_order_acquire);
        }
    }

private:
    Progress const* progress_;
    Index seen_;
};

} // namespace

// A thread waits only for columns that were taken before its own, so any number of threads can make progress.
void run_pipeline(Kernels const& kernels, GridState const& grid, TileColumns const& tiles, std::size_t calls,
                  std::function<void(Vec<3> const&, std::size_t)> const& work, std::function<void()> const& poll) {
    auto const columns = tiles.counts;
    std::vector<Progress> progress(static_cast<std::size_t>(product(columns)));
    std::atomic<Index> next{0};
    auto const caller = std::this_thread::get_id();

    auto const run_column = [&](Index column) {
        auto tile = unflatten(column, columns);
        Progress* const own = progress.data() + column;
        Leader left(tile[0] > 0 ? own - 1 : nullptr);
        Leader front(tile[1] > 0 ? own - columns[0] : nullptr);
        for (Index done = 0; tile[tiles.axis] < tiles.length; ++tile[tiles.axis]) {
            for (std::size_t call = 0; call < calls; ++call) {
                ++done;
                left.wait_for(done);
                front.wait_for(done);
                work(tile, call);
                own->calls.store(done, std::memory_order_release);
            }
            if (poll && std::this_thread::get_id() == caller)
                poll();
        }
    };
    on_threads(kernels, grid, lesser(grid.queue->heap().properties.processors, product(columns)),
               [&](Index /*thread*/) {
                   for (Index column = next++; column < product(columns); column = next++) {
                       try {
                           run_column(column);
                       } catch (...) {
                           // Otherwise the columns that follow this one would wait for ever.
                           progress[static_cast<std::size_t>(column)].calls = overflow;
                           throw;
                       }
                   }
               });
}

} // namespace suri::detail
