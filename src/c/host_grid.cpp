#include "host_grid.hpp"
#include "exports.hpp"

#include <suri/grid/names.hpp>
#include <suri/io/snapshot.hpp>
#include <suri/ranks/on_all.hpp>

#include <algorithm>

// suri::mpi defines this function, if it is linked.
extern "C" [[gnu::weak]] void suri_mpi_ranks_of(int communicator, suri::detail::Shared<suri::detail::Transport>* ranks);

namespace suri::detail {
namespace {

ExportedBackend const& backend_for(suri_grid_options const& options) {
    if (options.axes < 1 || options.axes > 3)
        fail({"a grid has 1, 2 or 3 axes, and not ", options.axes});
    return exported_backend(options.backend == nullptr ? "" : options.backend, options.axes);
}

Shared<GridState> grid_for(suri_grid_options const& options, ExportedBackend const& backend) {
    Shared<Transport> ranks;
    if (options.communicator != nullptr && suri_mpi_ranks_of == nullptr)
        fail({"a grid on a communicator needs suri::mpi; link it"});
    if (options.communicator != nullptr)
        suri_mpi_ranks_of(*options.communicator, &ranks);
    Box<3> own{{}, Vec<3>::all(1)};
    for (int a = 0; a < options.axes; ++a) {
        own.lo[a] = options.first[a];
        if (__builtin_add_overflow(options.first[a], options.count[a], &own.hi[a]))
            own.hi[a] = overflow;
    }
    auto const axis = [&](int a) {
        return AxisLayout{{options.cells[a], options.length[a], options.origin[a], options.periodic[a] != 0}};
    };
    Shared<AnyQueue> queue;
    on_all(ranks, [&] { queue = backend.make_queue(); });
    if (options.axes == 1)
        return make_grid_state(queue, ranks, {}, {axis(0)}, &own);
    if (options.axes == 2)
        return make_grid_state(queue, ranks, {}, {axis(0), axis(1)}, &own);
    return make_grid_state(queue, ranks, {}, {axis(0), axis(1), axis(2)}, &own);
}

stencil::Walls walls_of(std::string_view name, suri_array const& array, int axes) {
    static_assert(SURI_DIRICHLET == int(Wall::Kind::dirichlet) && SURI_NEUMANN == int(Wall::Kind::neumann) &&
                  SURI_EVEN == int(Wall::Kind::even) && SURI_OUTSIDE == int(Wall::Kind::constant));
    stencil::Walls walls;
    stencil::Boundary* const sides[3][2] = {
        {&walls.x_low, &walls.x_high}, {&walls.y_low, &walls.y_high}, {&walls.z_low, &walls.z_high}};
    for (int axis = 0; axis < axes; ++axis) {
        for (int side = 0; side < 2; ++side) {
            auto const [kind, value] = array.walls[axis][side];
            if (kind < SURI_NO_WALL || kind > SURI_OUTSIDE)
                fail({"\"", name, "\" has a wall of kind ", kind, " along ", axis_name(axis), "; there is none such"});
            *sides[axis][side] = stencil::Boundary(Condition{{static_cast<Wall::Kind>(kind), 0, value}});
        }
    }
    return walls;
}

View<std::byte, 3> view_of(suri_array const& array, GridState const& grid) {
    auto const held = intersection({{}, points_at(grid, location_of(array.location))}, grid.own_points());
    auto extents = Vec<3>::all(1);
    Vec<3> strides;
    auto const none = [&](std::int64_t const* values) {
        return std::count(values, values + grid.dimensions, 0) == grid.dimensions;
    };
    for (int a = 0; a < grid.dimensions; ++a) {
        extents[a] = none(array.extents) ? held.extents()[a] + 2 * std::clamp<Index>(array.ghosts[a], 0, 1 << 20)
                                         : array.extents[a];
        strides[a] = !none(array.strides) ? array.strides[a]
                     : a == 0             ? 1
                                          : saturating_mul(strides[a - 1], greater(extents[a - 1], 0));
    }
    return {static_cast<std::byte*>(array.data), extents, strides};
}

std::string names_in(auto const& named) {
    std::string text;
    for (auto const& entry : named)
        text += join({text.empty() ? "\"" : ", \"", entry.first, "\""});
    return text.empty() ? "none" : text;
}

} // namespace

HostGrid::HostGrid(suri_grid_options const& options)
    : backend(backend_for(options)), grid(grid_for(options, backend)) {}

void HostGrid::wrap(std::string_view name, suri_array const& array) {
    static_assert(SURI_FLOAT == int(ElementType::float32) && SURI_INT32 == int(ElementType::int32));
    if (name.empty() || fields_.contains(name))
        fail({"the name \"", name, "\" is ", name.empty() ? "empty" : "taken", "; give each array its own"});
    if (array.type < SURI_DOUBLE || array.type > SURI_UINT8)
        fail({"\"", name, "\" has the type ", array.type, "; there is none such"});
    if (array.location < 0 || array.location >= 1 << grid->dimensions)
        fail({"\"", name, "\" has the location ", array.location, ", which a grid of ", grid->dimensions,
              " axes lacks"});
    stencil::WrapOptions const options{{array.ghosts[0], array.ghosts[1], array.ghosts[2]},
                                       array.caller_fills_ghosts != 0,
                                       array.on_device != 0,
                                       walls_of(name, array, grid->dimensions)};
    fields_.emplace(name, wrap_array(grid, name, location_of(array.location), static_cast<ElementType>(array.type),
                                     view_of(array, *grid), options));
}

FieldPart const& HostGrid::field(std::string_view name) const {
    auto const found = fields_.find(name);
    if (found == fields_.end())
        fail({"no array has been wrapped as \"", name, "\"; the grid has ", names_in(fields_)});
    return found->second;
}

std::vector<FieldPart> HostGrid::fields(std::string_view name) const {
    if (!name.empty())
        return {field(name)};
    std::vector<FieldPart> all;
    all.reserve(fields_.size());
    for (auto const& entry : fields_)
        all.push_back(entry.second);
    return all;
}

Shared<ScalarState> const& HostGrid::scalar(std::string_view name, double const* initial) {
    if (auto const found = scalars_.find(name); found != scalars_.end())
        return found->second;
    if (initial == nullptr)
        fail({"no scalar \"", name, "\" has been set; the grid has ", names_in(scalars_)});
    return scalars_.emplace(name, make_scalar_state(grid, name, *initial)).first->second;
}

Plan const& HostGrid::step(std::string_view name) {
    auto found = steps_.find(name);
    if (found == steps_.end())
        found = steps_.emplace(name, exported_step(name, backend).make(grid, *this)).first;
    return *found->second;
}

suri_view HostGrid::open(std::string_view name, int mode) {
    if (mode < SURI_READ || mode > SURI_READ + SURI_WRITE)
        fail({"the mode is ", mode, "; it must be SURI_READ, SURI_WRITE or their sum"});
    if (opened_.contains(name))
        fail({"\"", name, "\" is open already; close it first"});
    FieldUse const use{field(name), (mode & SURI_READ) != 0, (mode & SURI_WRITE) != 0, 0};
    opened_.emplace(name, prepare_access(backend.kernels, use));
    auto const all = use.bytes();
    suri_view view{all.data(), {}, {}, backend.native_queue(*grid)};
    for (int axis = 0; axis < 3; ++axis) {
        view.extents[axis] = all.extents()[axis];
        view.strides[axis] = all.pitches()[axis];
    }
    return view;
}

void HostGrid::close(std::string_view name) {
    auto const found = opened_.find(name);
    if (found == opened_.end())
        fail({"\"", field(name)->name, "\" is not open"});
    opened_.erase(found);
}

void HostGrid::with_snapshot(std::vector<FieldPart> const& copied, suri_task* task, void* context) {
    StateParts parts;
    for (auto const& part : copied)
        parts.add_field(backend.kernels, part);
    background_.submit([=, copy = io::snapshot(Opaque<StateParts>(parts))] {
        std::vector<void const*> values;
        values.reserve(copied.size());
        for (auto const& part : copied)
            values.push_back(copied_field(*state_of(copy), *part).data);
        task(values.data(), copy.step(), copy.time(), context);
    });
}

FieldPart find_host_field(HostGrid const& host, std::string_view name, ElementType type, stencil::Location location) {
    auto const& field = host.field(name);
    if (int const axes = host.grid->dimensions; field->type != type || field->location != location)
        fail({"the step takes \"", name, "\" as ", type_name(type), " at ", location_name(location, axes),
              ", but it was wrapped as ", type_name(field->type), " at ", location_name(field->location, axes)});
    return field;
}

Shared<ScalarState> find_host_scalar(HostGrid& host, std::string_view name, double const* initial) {
    return host.scalar(name, initial);
}

} // namespace suri::detail
