// An optimisation between the chain rule and the making of stages. An expression that many neighbours need is computed
// once, in an earlier pass, and stored in a temporary field.
#pragma once

#include "stage_factory.hpp"

namespace suri::detail::autodiff {

/// Lends fields that have a value at each point of the grid, and are zero outside the box that they are taken for.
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

/// A root is a value that is computed after the stores that it needs.
struct Root {
    NodeId value;
    bool may_be_early = false; ///< Unless this is set, the root waits for all stores.
    std::size_t pass = 0;      ///< It is computed in this pass, or after the last one if this is their count.
};

using Passes = std::vector<std::vector<Assignment>>;

/// Returns the passes in their order, and rewrites the roots to read what the passes store.
Passes store_shared_parts(Expressions& expressions, std::vector<Root>& roots, Temporaries& temporaries, bool in_float);

} // namespace suri::detail::autodiff
