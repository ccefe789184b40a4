// The processes that share a grid. There are several if the program links suri::mpi and was started by mpirun.
#pragma once

#include <suri/core/opaque.hpp>
#include <suri/ranks/transport.hpp>

namespace suri {
namespace stencil {

/// A group of processes, numbered from 0, the root.
class Ranks : public detail::Opaque<detail::Shared<detail::Transport>> {
public:
    using Opaque::Opaque;
};

/// All processes of the job. They must all make the first call.
Ranks all_ranks();

/// The group of the calling process alone.
inline Ranks this_rank() {
    return Ranks(detail::Shared<detail::Transport>());
}

/// In the whole job. One rank alone may ask, once MPI has started.
int rank_number();
int rank_count();

inline int rank_number(Ranks const& ranks) {
    return detail::state_of(ranks) ? detail::state_of(ranks)->rank : 0;
}

inline int rank_count(Ranks const& ranks) {
    return detail::state_of(ranks) ? detail::state_of(ranks)->count : 1;
}

/// Whether this process is the job's first, which should print. A lone process is.
inline bool is_root() {
    return rank_number() == 0;
}

/// Whether it is the first of these, to which `gather` gives the data.
inline bool is_root(Ranks const& ranks) {
    return rank_number(ranks) == 0;
}

/// Ends the whole job with exit code 1, from any of its ranks. One of those that call it prints its rank and `cause`.
[[noreturn]] void stop_all_ranks(std::string_view cause);

} // namespace stencil

namespace detail {

void take_from_root(Transport& ranks, void* value, Index bytes);

} // namespace detail

namespace stencil {

/// The root's `value`, on every rank. It lets them all follow a decision that rests on a clock or a file.
template <Bitwise T>
T from_root(T value, Ranks const& ranks = all_ranks()) {
    if (auto const& transport = detail::state_of(ranks))
        detail::take_from_root(*transport, &value, sizeof value);
    return value;
}

} // namespace stencil
} // namespace suri
