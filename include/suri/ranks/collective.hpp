// What keeps ranks from waiting for each other for ever.
#pragma once

#include <suri/core/digest.hpp>
#include <suri/ranks/transport.hpp>

#include <exception>

namespace suri::detail {

/// One that all ranks throw at the same point, so that they can all go on.
class CommonError : public Error {
public:
    using Error::Error;
};

/// A number's shortest text that tells it from all others.
std::string exactly(double number);

/// Begins a collective call. It throws on all ranks unless they all give the same description, of one or more lines,
/// and stops them if one has left. Returns whether they also have the same `state`.
bool agree(Transport& ranks, std::string const& call, std::uint64_t state = 0);

/// The root's text, or another rank's.
std::string text_from(Transport& ranks, std::string text, int from);

[[noreturn]] void stop_because(Transport& ranks, char const* cause);

/// Runs the part of a collective call in which others wait for this rank. It cannot be left alone, so an error ends
/// all.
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
