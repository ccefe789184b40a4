// Records when stages compute and communicate, for a trace viewer.
#pragma once

#include <suri/ranks/ranks.hpp>

namespace suri {
namespace detail {

struct TimelineState;

} // namespace detail

namespace stencil {

/// While a timeline lives, it records when each of the calling thread's stages computes, packs and waits.
class Timeline {
public:
    /// The ranks start their clocks together.
    explicit Timeline(Ranks const& ranks = all_ranks());
    Timeline(Timeline const&) = delete;
    Timeline& operator=(Timeline const&) = delete;
    ~Timeline();

    /// The root writes what all ranks have recorded, in Chrome's trace format. If the root cannot write it, all ranks
    /// throw.
    void write(std::string const& path) const;

private:
    detail::Shared<detail::TimelineState> state_;
};

} // namespace stencil
} // namespace suri
