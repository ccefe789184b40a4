#include "contents.hpp"

#include <algorithm>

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

} // namespace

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
    auto const& ranks = parts.grid->ranks;
    if (ranks)
        agree(*ranks, join({"checksum\n", describe_parts(parts)}));
    auto const contents = contents_of(parts);
    std::vector<std::uint64_t> sums(parts.fields.size());
    on_all(ranks, [&] {
        for (std::size_t i = 0; i < sums.size(); ++i) {
            auto const& field = contents.datasets[i];
            for_values(field, field.share(ranks), [&](Box<3> const& piece, std::byte const* values) {
                sums[i] += checksum_share(field.type, field.points, piece, values);
            });
        }
    });
    if (ranks)
        ranks->combine(sums.data(), std::ssize(sums), Transport::Merge::sum);
    return digest(sums.data(), sums.size() * sizeof(std::uint64_t));
}
