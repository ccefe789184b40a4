// The weights and the messages of a restriction or a prolongation.
#pragma once

#include <suri/halo/routes.hpp>
#include <suri/solve/transfer_kernel.hpp>

namespace suri::detail::transfer {

/// These points of the target need points of the source that another rank holds, or that lie across the ends of a
/// periodic axis. A halo cannot serve them, since a rank may have fine cells and no coarse ones.
struct Border {
    Box<3> box;
    FieldState copy; ///< This takes all points of the source that `box` needs. It has storage, but no grid.
    std::vector<Segment> receives{};
    std::vector<std::pair<Box<3>, Vec<3>>> own_parts{}; ///< This rank has these boxes, less their periodic shifts.
};

/// Serves all pairs of fields that agree in the first four members. It refers to no field and no grid, so a grid can
/// keep it.
struct TransferPlan {
    bool restricts;
    stencil::Location location;
    ElementType source_type;
    Box<3> written; ///< The ranks together write these points.

    Box<3> source_offsets{}; ///< These go beyond each wall whose ghosts any rank reads.
    Box<3> own{};            ///< This rank writes these points.
    Box<3> core{};           ///< These points of `own` read the source in place.
    Shared<Allocation> tables[3]{};
    std::vector<Border> borders{};
    std::vector<Segment> sends{};
};

/// Makes the plan without communication, unless the coarse grid has kept it from an earlier call.
Shared<TransferPlan> plan_transfer(bool restricts, FieldState const& to, FieldState const& from, Box<3> const& written);

} // namespace suri::detail::transfer
