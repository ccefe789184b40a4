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

/// Returns the sum of `term_of(dataset, piece, values)` over all ranks, for each field and scalar.
std::vector<std::uint64_t> add_up(StateParts const& parts, char const* call, Points points, auto const& term_of) {
    auto const& ranks = parts.grid->ranks;
    agree_on_state(parts, call);
    auto const contents = contents_of(parts);
    std::vector<std::uint64_t> sums(contents.datasets.size());
    on_all(ranks, [&] {
        for (std::size_t i = 0; i < sums.size(); ++i) {
            auto const& dataset = contents.datasets[i];
            auto box = dataset.own_part(ranks);
            if (points == Points::owned && dataset.kind == Dataset::Kind::field)
                box = intersection(box, moved_by(parts.fields[i]->owned(), 0 - dataset.corner));
            for_values(dataset, box, [&](Box<3> const& piece, std::byte const* values) {
                sums[i] += term_of(dataset, piece, values);
            });
        }
    });
    combine_over(ranks, sums, Transport::Merge::sum);
    return sums;
}

} // namespace

std::vector<std::uint64_t> count_not_finite(StateParts const& parts) {
    auto const count = [](Dataset const& dataset, Box<3> const& piece, std::byte const* bytes) {
        return with_element(dataset.type, [&]<class T>(T) {
            auto const* const values = reinterpret_cast<T const*>(bytes);
            return static_cast<std::uint64_t>(std::count_if(values, values + product(piece.extents()),
                                                            [](T value) { return !std::isfinite(value); }));
        });
    };
    return add_up(parts, "a search for overflows", Points::owned, count);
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
    using namespace detail;
    auto const& parts = state_of(state);
    auto const sums = add_up(parts, "checksum", Points::all, [](Dataset const& data, auto piece, auto const* values) {
        return partial_checksum(data.type, data.points, piece, values);
    });
    return digest(sums.data(), parts.fields.size() * sizeof(std::uint64_t));
}
