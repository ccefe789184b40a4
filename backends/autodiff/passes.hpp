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

/// Returns the passes in their order, and rewrites the values to read what those store.
std::vector<std::vector<Result>> store_shared_parts(Algebra& algebra, std::vector<int>& values,
                                                    Temporaries& temporaries, ElementType type);

} // namespace suri::detail::autodiff
