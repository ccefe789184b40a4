// Checks that fields can take each other's memory.
#include <suri/run/time_levels.hpp>

#include <algorithm>

namespace suri::detail {

Shared<StageState> make_rotation(std::vector<FieldPart> const& fields) {
    if (fields.size() < 2)
        fail({"rotate_levels: ", std::ssize(fields), " levels; give it 2 or more"});
    StageBuilder builder(StageState::Kind::rotation, "rotate_levels");
    for (auto const& field : fields) {
        auto& argument = builder.add(FieldPart{field, field->owned()});
        argument.written = true;
        argument.offsets.hi = Vec<3>::all(1);
        if (!field->support && field.region != field->all_points())
            fail({"rotate_levels: \"", field->name,
                  "\" is limited to a region, but only entire fields can rotate; copy the region in a stage"});
        if (std::ranges::count_if(fields, [&](FieldPart const& other) { return &*other == &*field; }) > 1)
            fail({"rotate_levels: \"", field->name, "\" is given twice; give each level a field of its own"});
        if (field->wrapped)
            fail({"rotate_levels: \"", field->name, "\" is a caller's array, which cannot move; copy it in a stage"});
        if (field->owned() != fields[0]->owned() || field->support != fields[0]->support)
            fail({"rotate_levels: \"", fields[0]->name, "\" has the points ",
                  describe_box(*field->grid, fields[0]->owned()), ", and \"", field->name, "\" those ",
                  describe_box(*field->grid, field->owned()), "; make all levels alike, with the same walls"});
    }
    auto const stage = builder.finish({});
    stage->writes_profiles = !spans_all(fields[0]->location);
    return stage;
}

} // namespace suri::detail
