// Opens and closes views of fields for the user's code.
#include "slabs.hpp"

#include <suri/grid/wrapped.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/access.hpp>

#include <cstdio>

namespace suri::detail {
namespace {

Vec<3> layers_of(FieldUse const& use) {
    Vec<3> layers;
    for (int axis = 0; axis < use.field->grid->dimensions; ++axis)
        layers[axis] = spans(use.field->location, axis) ? use.halo : 0;
    return layers;
}

} // namespace

Argument& FieldUse::add_to(StageBuilder& stage) const {
    if (halo < 0 || halo > overflow / 64)
        fail({"a view of \"", field->name, "\" has a halo of ", halo, "; it must be 0 or more, and fit the axes"});
    if (halo > 0 && field->support)
        fail({"\"", field->name, "\" exists only in a box, so a view of it has no halo"});
    auto& argument = stage.add(field);
    argument.written = writes;
    if (reads)
        argument.offsets = {0 - layers_of(*this), layers_of(*this) + 1};
    else
        argument.zeroed_halo = layers_of(*this);
    return argument;
}

void FieldUse::require_whole(int axes) const {
    for (int axis = 0; axis < 3; ++axis)
        if ((axes >> axis & 1) != 0 && field->grid->is_split(axis) && spans_all(field->location))
            throw CommonError(join({"a stage needs whole columns of \"", field->name, "\" along ", axis_name(axis),
                                    ", but the grid's split cuts that axis into ", field->grid->partition.parts[axis],
                                    " parts; make the grid with Split{.", axis_name(axis), " = 1}"}));
}

View<std::byte, 3> FieldUse::bytes() const {
    auto const own = intersection(field.region, field->held());
    if (own.empty())
        return {nullptr, Vec<3>(), field->layout.pitches};
    return field->bytes({own.lo - layers_of(*this), own.hi + layers_of(*this)});
}

OpenViews::OpenViews(StageState const& stage) : stage_(stage) {
    for (auto const& argument : stage_.arguments)
        if (argument.field)
            before_slab_view(stage_, argument);
    for (auto const& argument : stage_.arguments) {
        if (!argument.field)
            continue;
        ++argument.field->open_views;
        ++stage_.grid->open_views;
        argument.field->open_writers += argument.written ? 1 : 0;
        if (auto const layers = max(argument.zeroed_halo, argument.offsets.hi - 1); argument.written) {
            argument.field->open_halo = greater(layers[0], greater(layers[1], layers[2]));
            argument.field->open_halo_is_read = !argument.offsets.empty() && argument.field->open_halo > 0;
        }
    }
}

OpenViews::~OpenViews() {
    for (auto const& argument : stage_.arguments)
        if (argument.field)
            after_slab_view(argument);
    for (auto const& argument : stage_.arguments) {
        if (!argument.field)
            continue;
        --argument.field->open_views;
        --stage_.grid->open_views;
        argument.field->open_writers -= argument.written ? 1 : 0;
        if (!argument.written)
            continue;
        argument.field->mark_changed();
        try {
            note_written(*argument.field, argument.field->held());
        } catch (std::exception const& error) {
            std::fprintf(stderr, "suri: at the end of an access to \"%s\": %s\n", argument.field->name.c_str(),
                         error.what());
        }
    }
}

Shared<StageState> prepare_access(Kernels const& kernels, FieldUse const& use) {
    StageBuilder builder(StageState::Kind::opaque, "access");
    use.add_to(builder);
    auto const stage = builder.finish({});
    run_once(kernels, stage);
    return stage;
}

} // namespace suri::detail
