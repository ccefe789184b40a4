#include "execute.hpp"

#include <suri/ranks/collective.hpp>
#include <suri/run/assign.hpp>

namespace suri::detail {
namespace {

/// Whether the function gives different values at the same points, as a random one does.
bool shows_state(FieldState const& field, Box<3> const& box, PointFunction const& function) {
    constexpr Index probes = 64;
    Index const points = product(box.extents());
    for (Index probe = 0; probe < probes && points > 0; ++probe) {
        auto const at =
            box.lo + unflatten(static_cast<Index>(digest(&probe, sizeof probe) >> 1U) % points, box.extents());
        std::uint64_t values[2]{};
        for (auto& value : values)
            function(*field.grid, {at, at + 1}, {reinterpret_cast<std::byte*>(&value), Vec<3>::all(1)});
        if (values[0] != values[1])
            return true;
    }
    return false;
}

/// Goes through host memory a piece at a time, so that a field may be larger than the host has room for.
void evaluate_in_pieces(FieldState const& field, Box<3> const& box, PointFunction const& function, bool on_root) {
    std::vector<std::uint64_t> staging;
    for_pieces(box, [&](Box<3> const& piece) {
        staging.resize(static_cast<std::size_t>(product(piece.extents())));
        auto* const values = reinterpret_cast<std::byte*>(staging.data());
        if (!on_root || field.grid->ranks->rank == 0)
            function(*field.grid, piece, {values, piece.extents()});
        (on_root ? store_from_root : store_held)(field, piece, values);
    });
}

} // namespace

void assign_points(FieldPart const& part, PointFunction const& function) {
    auto& field = *part;
    auto const& ranks = field.grid->ranks;
    auto const own = intersection(part.region, field.held());
    field.mark_changed();

    // The root is never probed, so its state goes through the values that a lone process's would.
    bool on_root = false;
    if (ranks && !function.is_mutable) {
        bool const stateful = ranks->rank != 0 && shows_state(field, own, function);
        on_root = !agree(*ranks, call_on("assign", field, part.region), stateful ? 1 : 0);
    }
    if (on_root) {
        together(ranks, [&] { evaluate_in_pieces(field, part.region, function, true); });
    } else if (ranks && function.is_mutable) {
        evaluate_in_pieces(field, part.region, function, false);
    } else if (field.grid->queue->heap().memory != HostMemory::name) {
        evaluate_in_pieces(field, own, function, false);
    } else if (!own.empty()) {
        field.grid->queue->wait();
        function(*field.grid, own, field.bytes(own));
    }
    field.mark_changed(); // the function may have read the field, and so filled it
}

} // namespace suri::detail
