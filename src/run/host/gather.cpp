// Moves a field's points between the root's array and the ranks that hold them.
#include <suri/grid/boxes.hpp>
#include <suri/grid/host_copies.hpp>
#include <suri/grid/wrapped.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/gather.hpp>
#include <suri/run/halos/fill.hpp>

namespace suri::detail {
namespace {

/// Moves the box between the root's `values` and the other ranks, a piece at a time.
void transfer_pieces(FieldState const& field, Box<3> const& box, std::byte* values, bool gathers) {
    auto const& grid = *field.grid;
    auto& ranks = *grid.ranks;
    bool const root = ranks.rank == 0;
    std::vector<std::byte> staging;
    for (int rank = root ? 1 : ranks.rank; rank < (root ? ranks.count : ranks.rank + 1); ++rank) {
        auto const held = grid.partition.points_of(grid.partition.cells_of_rank(rank));
        for_pieces(spans_all(field.location) ? intersection(box, held) : box, [&](Box<3> const& piece) {
            staging.resize(static_cast<std::size_t>(product(piece.extents()) * field.element_bytes));
            View<std::byte, 3> const packed(staging.data(), piece.extents());
            auto const move = [&](bool packs) {
                auto const other = root ? part_in(values, box, piece, field.element_bytes) : field.bytes(piece);
                if (root)
                    copy_on_host(field.type, packs ? packed : other, packs ? other : packed);
                else
                    copy_now(field, packs ? packed : other, packs ? other : packed);
            };
            if (root == gathers) {
                ranks.receive(staging.data(), std::ssize(staging), root ? rank : 0);
                ranks.wait();
                move(false);
            } else {
                move(true);
                ranks.send(staging.data(), std::ssize(staging), root ? rank : 0);
                ranks.wait();
            }
        });
    }
}

} // namespace

void gather_points(Kernels const& kernels, FieldPart const& part, void* values) {
    auto const& field = *part;
    auto const& ranks = field.grid->ranks;
    if (ranks)
        agree(*ranks, call_on("gather", field, part.region));
    fill_wall_faces(kernels, part);
    together(ranks, [&] {
        auto* const to = static_cast<std::byte*>(values);
        if (auto const own = intersection(part.region, field.held()); !own.empty() && field.grid->is_root())
            copy_now(field, part_in(to, part.region, own, field.element_bytes), field.bytes(own));
        if (ranks && spans_all(field.location))
            transfer_pieces(field, part.region, to, true);
    });
}

void scatter_points(FieldPart const& part, void const* values, Index count) {
    auto& field = *part;
    auto const& ranks = field.grid->ranks;
    if (ranks) {
        agree(*ranks, call_on("scatter", field, part.region));
        ranks->broadcast(&count, sizeof count, 0);
    }
    if (auto const extents = part.region.extents(); count != product(extents))
        throw CommonError(
            join({"scatter to \"", field.name, "\": ", count, " values for extents ", on_grid(*field.grid, extents),
                  ", which hold ", product(extents), "; give one for each point, x fastest"}));
    field.mark_written_by(Writer::data);
    together(ranks, [&] {
        auto* const from = static_cast<std::byte*>(const_cast<void*>(values));
        if (field.grid->is_root())
            store_held(field, part.region, from);
        if (ranks)
            transfer_pieces(field, part.region, from, false);
        if (!field.grid->is_root())
            note_written(field, intersection(part.region, field.held()));
    });
}

} // namespace suri::detail
