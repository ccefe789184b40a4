#include "contents.hpp"

#include <algorithm>
#include <cmath>

namespace suri::detail {
namespace {

void join_grid(StateParts& parts, Shared<GridState> const& grid, std::string const& name) {
    if (parts.grid && parts.grid != grid)
        fail({"a state: \"", name, "\" lies on another grid than the parts before it; make a state for each grid"});
    parts.grid = grid;
}

template <class Part>
void add_by_name(std::vector<Shared<Part>>& parts, Shared<Part> const& part, char const* kinds) {
    auto const same = std::ranges::find_if(parts, [&](auto const& other) { return other->name == part->name; });
    if (same == parts.end())
        parts.push_back(part);
    else if (*same != part)
        fail({"a state: two ", kinds, " have the name \"", part->name, "\"; files know them by it, so rename one"});
}

enum class Points : bool { all, owned };

/// For each field and scalar, the sum over all ranks of `share(dataset, piece, values)`.
std::vector<std::uint64_t> add_up(StateParts const& parts, char const* call, Points points, auto const& share) {
    auto const& ranks = parts.grid->ranks;
    if (ranks)
        agree(*ranks, join({call, "\n", describe_parts(parts)}));
    auto const contents = contents_of(parts);
    std::vector<std::uint64_t> sums(contents.datasets.size());
    on_all(ranks, [&] {
        for (std::size_t i = 0; i < sums.size(); ++i) {
            auto const& dataset = contents.datasets[i];
            auto box = dataset.share(ranks);
            if (points == Points::owned && dataset.kind == Dataset::Kind::field)
                box = intersection(box, parts.fields[i]->owned());
            for_values(dataset, box,
                       [&](Box<3> const& piece, std::byte const* values) { sums[i] += share(dataset, piece, values); });
        }
    });
    if (ranks)
        ranks->combine(sums.data(), std::ssize(sums), Transport::Merge::sum);
    return sums;
}

std::vector<std::uint64_t> count_values(StateParts const& parts, char const* call, auto const& counts) {
    return add_up(parts, call, Points::owned, [&](Dataset const& dataset, Box<3> const& piece, std::byte const* bytes) {
        return with_element(dataset.type, [&]<class T>(T) {
            auto const* const values = reinterpret_cast<T const*>(bytes);
            return static_cast<std::uint64_t>(std::count_if(values, values + product(piece.extents()), counts));
        });
    });
}

} // namespace

std::vector<std::uint64_t> checksums_of(StateParts const& parts) {
    return add_up(parts, "checksum", Points::all,
                  [](Dataset const& dataset, Box<3> const& piece, std::byte const* values) {
                      return checksum_share(dataset.type, dataset.points, piece, values);
                  });
}

std::vector<std::uint64_t> count_not_finite(StateParts const& parts) {
    return count_values(parts, "a search for overflows", [](auto value) { return !std::isfinite(value); });
}

void StateParts::add_field(Kernels const& its_kernels, Shared<FieldState> const& field) {
    join_grid(*this, field->grid, field->name);
    kernels = its_kernels;
    add_by_name(fields, field, "fields");
}

void StateParts::add_scalar(Shared<ScalarState> const& scalar) {
    join_grid(*this, scalar->grid, scalar->name);
    add_by_name(scalars, scalar, "scalars");
}

void StateParts::add_receivers(Shared<StageState> const& stage) {
    join_grid(*this, stage->grid, stage->name);
    if (std::ranges::count(receivers, stage) == 0)
        receivers.push_back(stage);
}

void StateParts::add_all(StateParts const& others) {
    for (auto const& field : others.fields)
        add_field(others.kernels, field);
    for (auto const& scalar : others.scalars)
        add_scalar(scalar);
    for (auto const& stage : others.receivers)
        add_receivers(stage);
}

StateParts checked_parts(StateParts const& parts) {
    if (!parts.grid)
        fail({"a state needs at least one field, scalar or set of receivers"});
    return parts;
}

} // namespace suri::detail

double suri::io::time_of(State const& state) {
    return detail::read_scalar(*detail::scalar_of(detail::state_of(state).grid, detail::GridScalar::time));
}

std::uint64_t suri::io::checksum(State const& state) {
    auto const& parts = detail::state_of(state);
    auto const sums = detail::checksums_of(parts);
    return detail::digest(sums.data(), parts.fields.size() * sizeof(std::uint64_t));
}
