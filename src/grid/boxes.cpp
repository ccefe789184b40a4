// Cuts holes out of boxes.
#include <suri/grid/boxes.hpp>

#include <utility>

namespace suri::detail {

std::vector<Box<3>> boxes_around(Box<3> box, Box<3> const& hole) {
    auto const inside = intersection(box, hole);
    std::vector<Box<3>> boxes;
    if (inside.empty())
        boxes.push_back(box);
    for (int axis = 2; axis >= 0 && !inside.empty(); --axis) {
        auto below = box;
        auto above = box;
        below.hi[axis] = box.lo[axis] = inside.lo[axis];
        above.lo[axis] = box.hi[axis] = inside.hi[axis];
        boxes.insert(boxes.end(), {below, above});
    }
    std::erase_if(boxes, [](Box<3> const& part) { return part.empty(); });
    return boxes;
}

void remove_box(std::vector<Box<3>>& boxes, Box<3> const& hole) {
    for (auto const& box : std::exchange(boxes, {}))
        for (auto const& rest : boxes_around(box, hole))
            boxes.push_back(rest);
}

} // namespace suri::detail
