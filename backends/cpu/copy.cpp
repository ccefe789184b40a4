#include <suri/backends/cpu/host.hpp>

#include <algorithm>
#include <cstring>

namespace suri::detail::cpu {
namespace {

/// One item of a copy job has this many bytes. Fewer are not worth waking a thread for.
constexpr Index grain = Index{64} << 10;

void copy_part(void const* data, Index first, Index last) {
    auto const& transfer = *static_cast<Transfer const*>(data);
    Index const end = std::min(last * grain, product(transfer.extents));
    Index done = first * grain;
    for (auto at = unflatten(done, transfer.extents); done < end;) {
        Index const bytes = std::min(transfer.extents[0] - at[0], end - done);
        std::memcpy(transfer.to + dot(at, transfer.to_pitches), transfer.from + dot(at, transfer.from_pitches),
                    static_cast<std::size_t>(bytes));
        done += bytes;
        at[0] += bytes - 1;
        advance(at, transfer.extents);
    }
}

} // namespace

backend::Job copy_job(Transfer const& transfer) {
    return {&copy_part, &transfer, ceil_div(product(transfer.extents), grain)};
}

} // namespace suri::detail::cpu
