#pragma once

#include <suri/grid/grid_state.hpp>

namespace suri::detail {

/// Its lifetime is an entry of the timeline, if one is being recorded.
class TimedSpan {
public:
    /// Of the calling thread.
    TimedSpan(char const* category, std::string_view name);
    /// Of the grid's work: on a GPU, from when its queue reaches this point.
    TimedSpan(GridState const& grid, char const* category, std::string_view name);
    TimedSpan(TimedSpan const&) = delete;
    TimedSpan& operator=(TimedSpan const&) = delete;
    ~TimedSpan();

    struct Entry;

private:
    Entry* entry_ = nullptr;
    GridState const* grid_ = nullptr;
};

} // namespace suri::detail
