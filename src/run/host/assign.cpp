// Evaluates a function of position at a field's points, on the host.
#include <suri/grid/boxes.hpp>
#include <suri/grid/host_copies.hpp>
#include <suri/grid/wrapped.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/assign.hpp>

namespace suri::detail {
namespace {

/// Says whether the function gives different values at the same point, as a random function does.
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

/// Goes through host memory a piece at a time, so that a field may be larger than the host's memory.
void evaluate_in_pieces(FieldState const& field, Box<3> const& box, PointFunction const& function) {
    std::vector<std::uint64_t> staging;
    for_pieces(box, [&](Box<3> const& piece) {
        staging.resize(static_cast<std::size_t>(product(piece.extents())));
        auto* const values = reinterpret_cast<std::byte*>(staging.data());
        function(*field.grid, piece, {values, piece.extents()});
        store_held(field, piece, values);
    });
}

} // namespace

void assign_points(FieldPart const& part, PointFunction const& function) {
    constexpr Index few_points = Index{1} << 22;
    auto& field = *part;
    auto const& ranks = field.grid->ranks;
    auto const own = intersection(part.region, field.held());
    // A function's state evolves as in a lone process only if every rank calls it for every point.
    bool const everywhere = ranks && (function.is_mutable || product(part.region.extents()) <= few_points);
    if (ranks) {
        agree(*ranks, call_on("assign", field, part.region));
        if (!everywhere && on_any_rank(ranks, shows_state(field, own, function)))
            throw CommonError(
                join({"assign to \"", field.name,
                      "\": the function has state, but each rank would call it "
                      "for its own points only; declare it mutable, or let it depend on the position alone"}));
    }

    field.mark_written_by(Writer::set_up);
    if (everywhere) {
        evaluate_in_pieces(field, part.region, function);
    } else if (field.grid->queue->heap().memory != HostMemory::name) {
        evaluate_in_pieces(field, own, function);
    } else if (!own.empty()) {
        field.grid->queue->wait();
        function(*field.grid, own, field.bytes(own));
        note_written(field, own);
    }
    field.mark_changed(); // The function may have read the field, and so filled its ghosts.
}

} // namespace suri::detail
