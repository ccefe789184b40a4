#include <suri/grid/attachments.hpp>
#include <suri/suri.hpp>

namespace {

struct CountThreads {
    void operator()(suri::Accelerator auto const& acc, auto count) const {
        count[0] = suri::sync_block_count(acc, true);
    }
};

struct Visits {
    static constexpr std::string_view attachment_name = "visits";
    int count = 0;
};

suri::detail::Attachments own_attachments;

// Goes back to the pool only as the process exits.
suri::Buffer<int, 1, suri::AccFibers> kept;

} // namespace

/// The pool's hits after one more allocation, or -1 if a kernel with a barrier went wrong in it. It also counts
/// its visit in the attachments of the library that was called first, as those of a shared grid or stage would be.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] long ENTRY(void** attachments, int* visits) {
    *attachments = *attachments != nullptr ? *attachments : &own_attachments;
    *visits = ++static_cast<suri::detail::Attachments*>(*attachments)->provide<Visits>().count;

    auto const queue = suri::make_queue<suri::AccFibers>();
    kept = suri::alloc<int>(queue, {.pooled = true}, 100'000);
    auto const count = suri::alloc<int>(queue, {.pooled = true}, 1);
    suri::launch(queue, suri::WorkDiv<1>{.threads = 70}, CountThreads{}, count);
    int result = 0;
    suri::copy(queue, suri::View<int>(&result, 1), count);
    return result == 70 ? suri::pool_statistics(queue.device()).hits : -1;
}
