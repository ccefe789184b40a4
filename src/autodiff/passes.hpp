// An expression that many neighbours need is better computed once, in an earlier pass.
#pragma once

#include "emit.hpp"

namespace suri::detail::autodiff {

/// Fields with a value at each point of the grid, which are zero outside of the box that they are taken for.
class Temporaries {
public:
    explicit Temporaries(Shared<GridState> const& grid) : grid_(grid) {}

    Shared<FieldState> take(Box<3> const& box, ElementType type);
    void release_all();

private:
    struct Entry {
        Shared<FieldState> field;
        Box<3> box;
        bool is_taken;
    };

    Shared<GridState> grid_;
    std::vector<Entry> entries_;
};

/// What is computed after the stores that it needs.
struct Root {
    int value;
    bool may_be_early = false; ///< or else it waits for all of them
    std::size_t pass = 0;      ///< the one that it goes with; or their count, if it comes after the last
};

using Passes = std::vector<std::vector<Result>>;

/// Returns the passes in their order, and rewrites the roots to read what those store.
Passes store_shared_parts(Expressions& expressions, std::vector<Root>& roots, Temporaries& temporaries, bool in_float);

} // namespace suri::detail::autodiff
