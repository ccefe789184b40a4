// The processes that share a grid. There are several if the program links suri::mpi and was started by mpirun.
#pragma once

#include <suri/core/opaque.hpp>
#include <suri/ranks/transport.hpp>

namespace suri {
namespace stencil {

/// Names a group of processes. They are numbered from 0, which is the root.
class Ranks : public detail::Opaque<detail::Shared<detail::Transport>> {
public:
    using Opaque::Opaque;
};

/// Returns all processes of the job. The first call is collective.
Ranks all_ranks();

/// Returns the group that has only the calling process.
inline Ranks this_rank() {
    return Ranks(detail::Shared<detail::Transport>());
}

/// These two refer to the entire job. Once MPI has started, a single rank may call them.
int rank_number();
int rank_count();

inline int rank_number(Ranks const& ranks) {
    return detail::state_of(ranks) ? detail::state_of(ranks)->rank : 0;
}

inline int rank_count(Ranks const& ranks) {
    return detail::state_of(ranks) ? detail::state_of(ranks)->count : 1;
}

/// Says whether this process is the job's first, which should do the printing. A lone process is the root.
inline bool is_root() {
    return rank_number() == 0;
}

/// Says whether this process is the first of these ranks, to which `gather` gives the data.
inline bool is_root(Ranks const& ranks) {
    return rank_number(ranks) == 0;
}

/// Ends the entire job with exit code 1, from any of its ranks. One of the ranks that call it prints its number and
/// `cause`.
[[noreturn]] void stop_all_ranks(std::string_view cause);

} // namespace stencil

namespace detail {

void take_from_root(Transport& ranks, void* value, Index bytes);

} // namespace detail

namespace stencil {

/// Returns the root's `value` on every rank. With it, all ranks can follow a decision that rests on a clock or a file.
template <Bitwise T>
T from_root(T value, Ranks const& ranks = all_ranks()) {
    if (auto const& transport = detail::state_of(ranks))
        detail::take_from_root(*transport, &value, sizeof value);
    return value;
}

} // namespace stencil
} // namespace suri
