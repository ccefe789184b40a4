// Tools for collective calls, which keep ranks from waiting for each other for ever.
#pragma once

#include <suri/core/digest.hpp>
#include <suri/ranks/transport.hpp>

#include <exception>

namespace suri::detail {

/// All ranks throw this error at the same point, so they can all go on afterwards.
class CommonError : public Error {
public:
    using Error::Error;
};

/// Returns the shortest text that tells this number from all others.
std::string exactly(double number);

/// Begins a collective call. It throws on all ranks unless they all give the same description, which may have several
/// lines, and it stops all ranks if one has left. Returns whether they also have the same `state`.
bool agree(Transport& ranks, std::string const& call, std::uint64_t state = 0);

/// Returns the text that rank `from` has given, on all ranks.
std::string text_from(Transport& ranks, std::string text, int from);

/// Returns the largest of all ranks' words. A lone process gets its word back.
std::uint64_t largest_of_all(Shared<Transport> const& ranks, std::uint64_t word);

inline bool on_any_rank(Shared<Transport> const& ranks, bool holds) {
    return largest_of_all(ranks, holds ? 1 : 0) != 0;
}

[[noreturn]] void stop_because(Transport& ranks, char const* cause);

/// Runs the part of a collective call in which other ranks wait for this rank. One rank cannot leave that part alone,
/// so any error but a `CommonError` stops all ranks.
template <class Work>
void together(Shared<Transport> const& ranks, Work const& work) {
    if (!ranks)
        return work();
    ++ranks->busy;
    try {
        work();
    } catch (CommonError const&) {
        --ranks->busy;
        throw;
    } catch (std::exception const& error) {
        stop_because(*ranks, error.what());
    } catch (...) {
        stop_because(*ranks, "an exception of an unknown type");
    }
    --ranks->busy;
}

} // namespace suri::detail
