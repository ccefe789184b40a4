// Marks the spans of time that a timeline records.
#pragma once

#include <suri/grid/grid_state.hpp>

namespace suri::detail {

/// The lifetime of this object becomes an entry of the timeline, if one is being recorded.
class TimedSpan {
public:
    /// Times the calling thread.
    TimedSpan(char const* category, std::string_view name);
    /// Times the grid's work. On a GPU, the span begins when the queue reaches this point.
    TimedSpan(GridState const& grid, char const* category, std::string_view name);
    TimedSpan(TimedSpan const&) = delete;
    TimedSpan& operator=(TimedSpan const&) = delete;
    ~TimedSpan();

    /// Says whether the calling thread records a timeline.
    static bool is_recorded();

    struct Entry;

private:
    Entry* entry_ = nullptr;
    GridState const* grid_ = nullptr;
};

} // namespace suri::detail
