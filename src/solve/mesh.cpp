// Makes the solver's grids, and moves values between the ranks.
#include "mesh.hpp"
#include "messages.hpp"

#include <suri/run/halos/apply_moves.hpp>
#include <suri/run/halos/fill.hpp>

#include <algorithm>

namespace suri::detail::solver {
namespace {

void send_along(Executor const& executor, GridState& grid, std::vector<Routes> const& all) {
    if (auto messages = start_exchange(executor.kernels(), grid, all))
        messages->finish();
}

} // namespace

Values Part::values() const {
    auto const pitches = spread_pitches(field->layout, field->location);
    return {field->data() + dot(corner, pitches) * field->element_bytes, pitches, field->type};
}

Array Part::array() const {
    auto const all = values();
    return {static_cast<double*>(all.data), all.pitches};
}

Mesh::Mesh(Executor& its_executor, Vec<3> const& cells, Vec<3> const& periodic, Box<3> const& own)
    : executor(its_executor) {
    auto const axis_of = [&](int axis) {
        return AxisLayout{{.cells = cells[axis], .periodic = periodic[axis] != 0 && cells[axis] > 1}};
    };
    auto const& queue = executor.grid().queue;
    grid = cells[2] > 1 ? make_grid_state(queue, {}, {}, {axis_of(0), axis_of(1), axis_of(2)})
                        : make_grid_state(queue, {}, {}, {axis_of(0), axis_of(1)});
    grid->ranks = executor.grid().ranks;
    if (grid->ranks)
        adopt_split(*grid, own.empty() ? Box<3>{} : own);
    for (int axis = 0; axis < grid->dimensions; ++axis) {
        halo_axes_[axis] = grid->is_split(axis) || grid->axes[axis].periodic ? 1 : 0;
        grid->halo[axis] = halo_axes_[axis] != 0 ? deep_halo : 1;
    }
}

Vec<3> Mesh::periodic() const {
    return {int{grid->axes[0].periodic}, int{grid->axes[1].periodic}, int{grid->axes[2].periodic}};
}

Shared<Mesh> Mesh::with_cells(Vec<3> const& cells, Box<3> const& own) const {
    return Shared<Mesh>(std::in_place, executor, cells, periodic(), own);
}

// The ranks that get cells lie evenly apart, so that they do not all share one node.
Shared<Mesh> Mesh::split_into(Vec<3> const& parts) const {
    Index const stride = grid->ranks->count / product(parts);
    Index const number = grid->ranks->rank / stride;
    bool const has_cells = grid->ranks->rank % stride == 0 && number < product(parts);
    return with_cells(cells(), has_cells ? Partition{cells(), parts}.cells_of(unflatten(number, parts)) : Box<3>{});
}

Part Mesh::make_part(std::string_view name) const {
    return {make_field_state(grid, name, stencil::Location::cell, ElementType::float64, stencil::Walls{})};
}

Box<3> Mesh::grown(Index depth) const {
    auto box = own();
    for (int axis = 0; axis < 3 && depth > 0 && !box.empty(); ++axis) {
        Index const beyond = grid->axes[axis].periodic ? depth : 0;
        box.lo[axis] = greater(box.lo[axis] - depth, -beyond);
        box.hi[axis] = lesser(box.hi[axis] + depth, grid->axes[axis].cells + beyond);
    }
    return box;
}

Index Mesh::inside(int axis, Index i) const {
    return std::clamp(grid->geometry[axis].wrapped(i), Index{0}, grid->axes[axis].cells - 1);
}

void Mesh::exchange(std::vector<Part> const& parts, Index depth) {
    if (!has_halo() || own().empty())
        return;
    executor.flush();
    auto const layers = depth * halo_axes_;
    if (product(grid->partition.parts) > 1) {
        auto known = routes_.find(depth);
        if (auto& field = *parts[0].field; known == routes_.end()) {
            AccessExtent access{field.all_points(), {0 - layers, layers + 1}};
            access.clip = field.defined_part(access.clip);
            known = routes_.emplace(depth, find_routes(field, {access})).first;
        }
        std::vector<Routes> all(parts.size(), known->second);
        for (std::size_t nth = 0; nth < parts.size(); ++nth)
            all[nth].field = &*parts[nth].field;
        send_along(executor, *grid, all);
    }
    if (periodic() == Vec<3>{})
        return;
    for (auto const& part : parts) {
        part.field->mark_changed();
        fill_ghosts(executor.kernels(), *part.field, HaloWidths::all_round(layers));
    }
}

void Mesh::clear(Part const& part) const {
    executor.flush();
    if (!own().empty())
        apply_moves(executor.kernels(), *grid,
                    {Move::of(Move::Kind::zero, part.field->type, part.bytes(own()), part.bytes(own()))});
}

Redistribution::Redistribution(Mesh const& to, Mesh const& from)
    : executor_(&to.executor), grid_(to.grid), kept_(intersection(to.own(), from.own())) {
    for (int rank = 0; rank < grid_->ranks->count; ++rank) {
        if (rank == grid_->ranks->rank)
            continue;
        if (auto const box = intersection(from.own(), to.grid->partition.cells_of_rank(rank)); !box.empty())
            sends_.push_back({rank, box});
        if (auto const box = intersection(to.own(), from.grid->partition.cells_of_rank(rank)); !box.empty())
            receives_.push_back({rank, box});
    }
}

void Redistribution::operator()(Part const& to, Part const& from) const {
    auto const in_field = [](std::vector<Segment> segments, Part const& part) {
        for (auto& segment : segments)
            segment.box = moved_by(segment.box, part.corner);
        return segments;
    };
    executor_->flush();
    send_along(*executor_, *grid_,
               {{.field = &*from.field, .sends = in_field(sends_, from)},
                {.field = &*to.field, .receives = in_field(receives_, to)}});
    if (!kept_.empty())
        apply_moves(executor_->kernels(), *grid_,
                    {Move::of(Move::Kind::copy, ElementType::float64, to.bytes(kept_), from.bytes(kept_))});
}

} // namespace suri::detail::solver
