// Makes a partition from the boxes that another code has given its ranks.
#include <suri/ranks/collective.hpp>
#include <suri/ranks/partition.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

std::vector<Box<3>> boxes_of_all(Shared<Transport> const& ranks, Box<3> const& own) {
    if (!ranks)
        return {own};
    std::vector<std::uint64_t> words(6 * static_cast<std::size_t>(ranks->count));
    for (int axis = 0; axis < 3; ++axis) {
        auto const at = static_cast<std::size_t>(Index{6} * ranks->rank + axis);
        words[at] = static_cast<std::uint64_t>(own.lo[axis]);
        words[at + 3] = static_cast<std::uint64_t>(own.hi[axis]);
    }
    ranks->combine(words.data(), std::ssize(words), Transport::Merge::bit_or);
    std::vector<Box<3>> boxes(words.size() / 6);
    for (std::size_t i = 0; i < words.size(); ++i)
        (i % 6 < 3 ? boxes[i / 6].lo : boxes[i / 6].hi)[static_cast<int>(i % 3)] = static_cast<Index>(words[i]);
    return boxes;
}

/// Every rank makes the same checks on the same boxes, so all ranks throw the same error.
class Adoption {
public:
    Adoption(Vec<3> const& cells, int axes, std::vector<Box<3>> const& boxes) : axes_(axes), partition_{cells} {
        partition_.given = given_;
        given_->boxes = boxes;
    }

    Partition run() {
        for (auto& box : given_->boxes) {
            if (max(box.lo, Vec<3>{}) != box.lo || min(box.lo, box.hi) != box.lo ||
                min(box.hi, partition_.cells) != box.hi)
                refuse({owner(box), ", which do not lie within the grid's ", shown(partition_.cells)});
            box = box.empty() ? Box<3>{} : box;
        }
        for (int axis = 0; axis < 3; ++axis)
            cut(axis);
        place_ranks();
        return partition_;
    }

private:
    [[noreturn]] static void refuse(Pieces cause) {
        throw CommonError(join({"the ranks' boxes do not tile the grid: ", join(cause)}));
    }

    AnyVec shown(Vec<3> const& v) const { return {with_rank<4>(v), axes_}; }
    std::string cells_in(Box<3> const& box) const {
        return join({"the cells from ", shown(box.lo), " below ", shown(box.hi)});
    }
    std::string owner(Box<3> const& box) const {
        return join({"rank ", &box - given_->boxes.data(), " has ", cells_in(box)});
    }

    void cut(int axis) {
        auto& starts = given_->starts[axis];
        starts = {0, partition_.cells[axis]};
        for (auto const& box : given_->boxes)
            starts.insert(starts.end(), {box.lo[axis], box.hi[axis]});
        std::ranges::sort(starts);
        starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
        starts.resize(std::max<std::size_t>(starts.size(), 2));
        partition_.parts[axis] = std::ssize(starts) - 1;
    }

    Vec<3> place_of(Box<3> const& box) const {
        return {partition_.part_of(0, box.lo[0]), partition_.part_of(1, box.lo[1]), partition_.part_of(2, box.lo[2])};
    }

    [[noreturn]] void refuse_crossed(Box<3> const& box) const {
        for (auto const& other : given_->boxes)
            if (&other != &box && !intersection(box, other).empty())
                refuse({owner(box), ", and ", owner(other), ", which overlap"});
        refuse({owner(box), ", through which another rank's border would run; every cut must cross the whole grid"});
    }

    void place_ranks() {
        std::vector<std::pair<Index, int>> places;
        for (auto const& box : given_->boxes) {
            if (box.empty())
                continue;
            if (partition_.cells_of(place_of(box)) != box)
                refuse_crossed(box);
            places.emplace_back(partition_.number_of(place_of(box)), static_cast<int>(&box - given_->boxes.data()));
        }
        std::ranges::sort(places);
        for (auto const& [number, rank] : places) {
            if (number < std::ssize(given_->ranks))
                refuse_crossed(given_->boxes[static_cast<std::size_t>(rank)]);
            if (number == std::ssize(given_->ranks))
                given_->ranks.push_back(rank);
        }
        if (Index const next = std::ssize(given_->ranks);
            next < product(partition_.parts) && !holds_nothing(partition_.cells))
            refuse({"no rank has ", cells_in(partition_.cells_of(unflatten(next, partition_.parts)))});
    }

    int axes_;
    Shared<Partition::Given> given_{std::in_place};
    Partition partition_;
};

} // namespace

Partition adopt_partition(Shared<Transport> const& ranks, Vec<3> const& cells, int axes, Box<3> const& own) {
    return Adoption(cells, axes, boxes_of_all(ranks, own)).run();
}

} // namespace suri::detail
