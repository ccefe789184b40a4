// Checks a caller's array and makes a field of it.
#include <suri/grid/boxes.hpp>
#include <suri/grid/storage.hpp>
#include <suri/ranks/on_all.hpp>
#include <suri/run/access.hpp>
#include <suri/run/wrap.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

/// Says whether each point of an array has an element of its own.
bool has_distinct_points(Vec<3> const& extents, Vec<3> const& pitches) {
    int axes[] = {0, 1, 2};
    std::ranges::sort(axes, {}, [&](int axis) { return pitches[axis]; });
    Index span = 1;
    for (int const axis : axes) {
        if (extents[axis] > 1 && pitches[axis] < span)
            return false;
        span += (extents[axis] - 1) * pitches[axis];
    }
    return true;
}

/// The test is exact for arrays with the same strides and element size, which may interleave. Other arrays count as
/// meeting if their ranges of addresses do.
bool arrays_meet(WrappedArray const& a, Index a_bytes, WrappedArray const& b, Index b_bytes) {
    auto const apart =
        static_cast<Index>(reinterpret_cast<std::uintptr_t>(b.data) - reinterpret_cast<std::uintptr_t>(a.data));
    if (a.box.empty() || b.box.empty() || apart >= a.span() * a_bytes || -apart >= b.span() * b_bytes)
        return false;
    if (a_bytes != b_bytes || a.pitches != b.pitches || apart % a_bytes != 0)
        return true;
    Box<3> const differences{1 - b.box.extents(), a.box.extents()};
    for (Index z = differences.lo[2]; z < differences.hi[2]; ++z)
        for (Index y = differences.lo[1]; y < differences.hi[1]; ++y)
            if (Index const rest = apart / a_bytes - y * a.pitches[1] - z * a.pitches[2];
                rest % a.pitches[0] == 0 && differences.contains({rest / a.pitches[0], y, z}))
                return true;
    return false;
}

class ArrayCheck {
public:
    explicit ArrayCheck(FieldState const& field) : field_(field), grid_(*field.grid) {}

    WrappedArray run(View<std::byte, 3> const& view, stencil::WrapOptions const& options) const {
        bool const is_on_host = grid_.queue->heap().memory == HostMemory::name;
        WrappedArray array{view.data(),
                           view.pitches(),
                           {},
                           ghosts_of(options),
                           options.caller_fills_ghosts,
                           !is_on_host && !options.on_device};
        auto const held = field_.held();
        if (held.empty())
            return array;
        array.box = {held.lo - array.ghosts, held.hi + array.ghosts};
        if (view.data() == nullptr)
            refuse({"is a null pointer"});
        if (reinterpret_cast<std::intptr_t>(view.data()) % field_.element_bytes != 0)
            refuse({"does not begin at a multiple of its elements' ", field_.element_bytes, " bytes"});
        if (view.extents() != array.box.extents())
            refuse({"has extents ", on_grid(grid_, view.extents()), ", but this rank's ",
                    on_grid(grid_, held.extents()), " points and ", on_grid(grid_, array.ghosts),
                    " ghosts on each side make ", on_grid(grid_, array.box.extents())});
        check_pitches(array);
        if (!is_on_host && options.on_device && !array.is_plain())
            refuse({"lies on the device, so x must have stride 1, and z the longest"});
        for (auto const* other : grid_.wrapped)
            if (arrays_meet(array, field_.element_bytes, *other, other->field->element_bytes))
                refuse({"overlaps that of \"", other->field->name, "\"; give each field its own elements"});
        return array;
    }

private:
    [[noreturn]] void refuse(Pieces cause) const { fail({"wrap: the array of \"", field_.name, "\" ", join(cause)}); }

    Vec<3> ghosts_of(stencil::WrapOptions const& options) const {
        if (grid_.runs > 0 || grid_.open_views > 0)
            refuse({"comes while a run or an access is in progress; wrap it before"});
        Vec<3> ghosts;
        for (int axis = 0; axis < grid_.dimensions; ++axis) {
            ghosts[axis] = options.ghosts.layers[axis];
            if (ghosts[axis] < 0 || ghosts[axis] > 1 << 16)
                refuse({"has ", ghosts[axis], " ghosts along ", axis_name(axis), "; they go from 0 to ", 1 << 16});
            for (auto const& wall : field_.walls[axis])
                if (options.caller_fills_ghosts && wall.kind != Wall::Kind::none)
                    refuse({"has a boundary condition, but the caller fills its ghosts; choose one of the two"});
        }
        return ghosts;
    }

    /// An axis of one point may come with any stride, so it is given the dense stride.
    void check_pitches(WrappedArray& array) const {
        auto const extents = array.box.extents();
        auto const given = on_grid(grid_, array.pitches);
        for (int axis = 0; axis < 3; ++axis) {
            if (extents[axis] == 1)
                array.pitches[axis] = axis == 0 ? 1 : array.pitches[axis - 1] * extents[axis - 1];
            if (array.pitches[axis] < 1 || saturating_mul(array.pitches[axis], extents[axis]) > overflow / 64)
                refuse({"has the strides ", given, "; each must be 1 or more, and fit in memory"});
        }
        if (!has_distinct_points(extents, array.pitches))
            refuse({"overlaps itself: it has extents ", on_grid(grid_, extents), " and strides ", given});
    }

    FieldState const& field_;
    GridState const& grid_;
};

Box<3> part_of_array(FieldPart const& field, Wrapped const& array, Box<3> const* box, char const* call) {
    if (box == nullptr)
        return field.region == field->all_points() ? array.box : intersection(field.region, array.box);
    auto const& grid = *field->grid;
    Box<3> const most{0 - array.ghosts, field->points() + array.ghosts};
    if (max(box->lo, most.lo) != box->lo || min(box->hi, most.hi) != box->hi || min(box->lo, box->hi) != box->lo)
        fail({call, ": a box ", describe_box(grid, *box), ", but \"", field->name, "\" and its ghosts go ",
              describe_box(grid, most)});
    return intersection(*box, array.box);
}

} // namespace

FieldPart wrap_array(Shared<GridState> const& grid, std::string_view name, stencil::Location location, ElementType type,
                     View<std::byte, 3> const& array, stencil::WrapOptions const& options) {
    if (grid->ranks)
        agree(*grid->ranks, join({"wrap of \"", name, "\" with ", options.ghosts.layers, " ghosts that ",
                                  options.caller_fills_ghosts ? "the caller" : "Suri", " fills, on the ",
                                  options.on_device ? "device" : "host"}));
    Shared<FieldState> field;
    WrappedArray checked{};
    on_all(grid->ranks, [&] {
        field = field_without_storage(grid, name, location, type, options.walls);
        field->provenance.note(*grid, Writer::data);
        checked = ArrayCheck(*field).run(array, options);
    });
    field->wrapped = Shared<Wrapped>(std::in_place, checked, *field);
    offer_pattern(*field->wrapped);
    ++grid->wraps;
    on_all(grid->ranks, [&] { lay_out(*field); });
    return {field, field->all_points()};
}

Wrapped& wrapped_by(FieldState const& field, char const* call) {
    if (!field.wrapped)
        fail({call, ": \"", field.name, "\" wraps no array; use gather, scatter or access"});
    return *field.wrapped;
}

void fetch_array(FieldPart const& field, Box<3> const* box) {
    auto& array = wrapped_by(*field, "fetch");
    if (field->grid->runs > 0)
        fail({"fetch of \"", field->name, "\" in the middle of a run; an opaque stage gets a view instead"});
    update_array(array, part_of_array(field, array, box, "fetch"));
}

void mark_array_changed(FieldPart const& field, Box<3> const* box) {
    auto& array = wrapped_by(*field, "mark_changed");
    if (field->grid->runs > 0 || field->open_views > 0)
        fail({"mark_changed of \"", field->name,
              "\" while a run or an access to it is in progress; let that end first"});
    note_array_changed(array, part_of_array(field, array, box, "mark_changed"));
}

void fill_array_ghosts(Kernels const& kernels, FieldPart const& field) {
    auto const& array = wrapped_by(*field, "fill_ghosts");
    if (array.caller_fills)
        fail({"fill_ghosts: \"", field->name, "\" was wrapped with ghosts that the caller fills"});
    StageBuilder builder(StageState::Kind::opaque, "fill_ghosts");
    auto& argument = builder.add(FieldPart{field, field->all_points()});
    argument.offsets = {0 - array.ghosts, array.ghosts + 1};
    argument.stops_at_walls = true;
    run_once(kernels, builder.finish({}));

    for (auto const& layer : boxes_around(field->defined_part(array.box), intersection(field->held(), field->owned())))
        note_written(*field, layer);
}

} // namespace suri::detail
