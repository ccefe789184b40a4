// Passes the message of the first rank that has failed to all ranks.
#include <suri/ranks/on_all.hpp>

namespace suri::detail {

void on_all(Shared<Transport> const& ranks, std::function<void()> const& work) {
    if (!ranks)
        return work();
    std::string message;
    std::uint64_t from_end = 0;
    try {
        work();
    } catch (std::exception const& error) {
        message = ranks->rank == 0 ? error.what() : join({error.what(), " (on rank ", ranks->rank, ")"});
        from_end = static_cast<std::uint64_t>(ranks->count - ranks->rank);
    }
    from_end = largest_of_all(ranks, from_end);
    if (from_end != 0)
        throw CommonError(text_from(*ranks, message, ranks->count - static_cast<int>(from_end)));
}

void on_root(Shared<Transport> const& ranks, std::function<void()> const& work) {
    on_all(ranks, [&] {
        if (!ranks || ranks->rank == 0)
            work();
    });
}

} // namespace suri::detail
