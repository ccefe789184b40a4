#include "contents.hpp"
#include "../loop/nesting.hpp"

#include <suri/grid/boxes.hpp>
#include <suri/memory/copy.hpp>
#include <suri/run/halos/fill.hpp>

#include <algorithm>
#include <cstring>

namespace suri::detail {
namespace {

/// These are SplitMix64's increment and output function.
constexpr std::uint64_t golden_gamma = 0x9e37'79b9'7f4a'7c15;

constexpr std::uint64_t mix_bits(std::uint64_t z) {
    z = (z ^ z >> 30U) * 0xbf58'476d'1ce4'e5b9;
    z = (z ^ z >> 27U) * 0x94d0'49bb'1331'11eb;
    return z ^ z >> 31U;
}

template <class Bits>
std::uint64_t sum_of_row(std::byte const* values, Index first, Index count) {
    std::uint64_t sum = 0;
    std::uint64_t salt = static_cast<std::uint64_t>(first) * golden_gamma;
    for (Index i = 0; i < count; ++i) {
        Bits bits = 0;
        std::memcpy(&bits, values + i * Index{sizeof bits}, sizeof bits);
        salt += golden_gamma;
        sum += mix_bits(bits + salt);
    }
    return sum;
}

/// `to` may equal `from`, provided that the source's points are no closer together than the packed ones.
void pack_on_host(std::byte* to, std::byte const* from, Vec<3> const& extents, Vec<3> const& pitches, Index bytes) {
    Index const run = pitches[0] == 1 ? extents[0] : 1;
    for (Index z = 0; z < extents[2]; ++z)
        for (Index y = 0; y < extents[1]; ++y)
            for (Index x = 0; x < extents[0]; x += run, to += run * bytes)
                std::memmove(to, from + dot(Vec<3>(x, y, z), pitches) * bytes, static_cast<std::size_t>(run * bytes));
}

/// Returns the length in bytes of the first character if it is printable UTF-8, and otherwise 0.
std::size_t character_bytes(std::string_view text) {
    auto const first = static_cast<unsigned char>(text[0]);
    if (first < 0x80)
        return first >= ' ' ? 1 : 0;
    std::size_t const bytes = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    if (first < 0xc0 || first > 0xf4 || text.size() < bytes)
        return 0;
    unsigned code = first & 0x7fU >> bytes;
    for (char const c : text.substr(1, bytes - 1)) {
        if ((static_cast<unsigned char>(c) & 0xc0U) != 0x80)
            return 0;
        code = code << 6U | (static_cast<unsigned char>(c) & 0x3fU);
    }
    constexpr unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    bool const barred = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return code < least[bytes] || barred ? 0 : bytes;
}

} // namespace

void Dataset::pack(Box<3> const& box, std::vector<std::byte>& values) const {
    auto const* const first = data + dot(box.lo - held.lo, pitches) * element_bytes();
    // A device copies whole rows far faster than their single points.
    auto rows = box.extents();
    rows[0] = queue != nullptr ? (rows[0] - 1) * pitches[0] + 1 : rows[0];
    within_memory({"a copy of ", product(rows), " points of \"", name, "\""},
                  [&] { values.resize(static_cast<std::size_t>(product(rows) * element_bytes())); });
    if (queue == nullptr)
        return pack_on_host(values.data(), first, rows, pitches, element_bytes());
    View<std::byte, 3> const dense(values.data(), rows);
    queue->copy(plan_copy(dense, View(first, rows, Vec<3>(1, pitches[1], pitches[2])), element_bytes()));
    queue->wait();
    if (pitches[0] > 1)
        pack_on_host(values.data(), values.data(), box.extents(), dense.pitches() * Vec<3>(pitches[0], 1, 1),
                     element_bytes());
}

Dataset dataset_of(Kernels const& kernels, FieldPart const& field) {
    auto const& grid = *field->grid;
    fill_wall_faces(kernels, field);
    grid.queue->wait();
    Dataset dataset{Dataset::Kind::field,      field->name,     field->type,
                    field->location,           grid.dimensions, field.region.extents(),
                    spans_all(field->location)};
    dataset.corner = field.region.lo;
    dataset.is_boxed = bool{field->support};
    if (dataset.is_boxed)
        dataset.attributes.emplace_back("box", describe_box(grid, field.region));
    if (auto const held = intersection(field.region, field->held()); !held.empty()) {
        dataset.held = {held.lo - field.region.lo, held.hi - field.region.lo};
        dataset.data = field->bytes(held).data();
        dataset.pitches = field->layout.pitches;
        dataset.pitches[0] = 1;
        dataset.queue = grid.queue->heap().memory == HostMemory::name ? nullptr : &*grid.queue;
    }
    return dataset;
}

Dataset view_of(Dataset::Kind kind, std::string const& name, int ndims, Vec<3> const& points,
                std::vector<double> const& values) {
    return {.kind = kind,
            .name = name,
            .ndims = ndims,
            .points = points,
            .held = {{}, points},
            .data = reinterpret_cast<std::byte const*>(values.data()),
            .pitches = {1, points[0], points[0] * points[1]}};
}

Dataset dataset_of(Dataset::Kind kind, std::string const& name, int ndims, Vec<3> const& points,
                   std::vector<double> values) {
    auto const owner = std::make_shared<std::vector<double>>(std::move(values));
    auto dataset = view_of(kind, name, ndims, points, *owner);
    dataset.owner = owner;
    return dataset;
}

Dataset strided(Dataset dataset, Index stride) {
    auto const strides = max(min(Vec<3>::all(stride), dataset.points), Vec<3>::all(1));
    Box<3> const kept{ceil_div(dataset.held.lo, strides), ceil_div(dataset.held.hi, strides)};
    if (!kept.empty())
        dataset.data += dot(kept.lo * strides - dataset.held.lo, dataset.pitches) * dataset.element_bytes();
    dataset.held = kept;
    dataset.points = ceil_div(dataset.points, strides);
    dataset.pitches = dataset.pitches * strides;
    return dataset;
}

std::string describe_parts(StateParts const& parts) {
    auto text = join({"step ", parts.grid->step, "\n"});
    for (auto const& field : parts.fields)
        text += join({"field ", describe_field(*field), "\n"});
    for (auto const& scalar : parts.scalars)
        text += join({"scalar \"", scalar->name, "\"\n"});
    for (auto const& name : receivers_names(parts))
        text += join({"receivers of \"", name, "\"\n"});
    return text;
}

Clock clock_of(Shared<GridState> const& grid) {
    auto const [time, residue] = instant_of(grid);
    bool const is_in_loop = LoopNesting::has_loop(*grid);
    return {
        time,    grid->step, grid->loop_steps,
        residue, is_in_loop, is_in_loop || grid->loop_steps < 0 ? 0 : greater(grid->step - grid->step_after_loop, 0)};
}

Contents contents_of(StateParts const& parts) {
    auto const& grid = *parts.grid;
    // Filling a field's walls may reallocate the fields that they read, so all fills come before any address is taken.
    for (auto const& field : parts.fields)
        fill_wall_faces(parts.kernels, {field, field->all_points()});
    Contents contents{
        grid.ranks, {grid.axes, grid.axes + grid.dimensions}, clock_of(parts.grid), {}, std::to_array(grid.places)};
    for (auto const& field : parts.fields)
        contents.datasets.push_back(dataset_of(parts.kernels, {field, field->all_points()}));
    for (auto const& scalar : parts.scalars)
        contents.datasets.push_back(
            dataset_of(Dataset::Kind::scalar, scalar->name, 0, Vec<3>::all(1), {read_scalar(*scalar)}));
    return contents;
}

std::vector<std::string> receivers_names(StateParts const& parts) {
    std::vector<std::string> names;
    for (auto const& stage : parts.receivers) {
        auto const& field = stage->arguments[0].field->name;
        auto name = field;
        for (int count = 2; std::ranges::count(names, name) > 0; ++count)
            name = nth_receivers_name(field, count);
        names.push_back(name);
    }
    return names;
}

std::string nth_receivers_name(std::string const& field, int count) {
    return count == 1 ? field : join({field, ".", count});
}

std::uint64_t partial_checksum(ElementType type, Vec<3> const& points, Box<3> const& box, std::byte const* values) {
    auto* const sum_of = bytes_of(type) == 8   ? sum_of_row<std::uint64_t>
                         : bytes_of(type) == 4 ? sum_of_row<std::uint32_t>
                                               : sum_of_row<std::uint8_t>;
    Index const width = box.extents()[0];
    std::uint64_t sum = 0;
    for (Index z = box.lo[2]; z < box.hi[2]; ++z)
        for (Index y = box.lo[1]; y < box.hi[1]; ++y, values += width * bytes_of(type))
            sum += sum_of(values, box.lo[0] + points[0] * (y + points[1] * z), width);
    return sum;
}

void for_values(Dataset const& dataset, Box<3> const& box,
                std::function<void(Box<3> const&, std::byte const*)> const& use) {
    std::vector<std::byte> values;
    for_pieces(box, [&](Box<3> const& piece) {
        dataset.pack(piece, values);
        use(piece, values.data());
    });
}

std::string escaped_name(std::string_view name) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::string text;
    for (char const c : name) {
        if ((c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '-' ||
            (c == '.' && !text.empty()))
            text += c;
        else
            text += {'%', digits[static_cast<unsigned char>(c) / 16], digits[static_cast<unsigned char>(c) % 16]};
    }
    return text.empty() ? "%" : text;
}

std::string printable_name(std::string_view name, std::string_view barred, std::size_t most_bytes) {
    std::string text = name.empty() ? "%" : "";
    while (!name.empty() && text.size() < most_bytes) {
        auto const bytes = barred.find(name[0]) == std::string_view::npos ? character_bytes(name) : 0;
        text += bytes == 0 ? escaped_name(name.substr(0, 1)) : std::string(name.substr(0, bytes));
        name.remove_prefix(std::max<std::size_t>(bytes, 1));
    }
    return text;
}

std::string range_name(Dataset const& field, int axis) {
    return field.is_boxed ? join({"_", field.points[axis], "_from_", field.corner[axis]}) : "";
}

std::string mesh_name(Dataset const& field, int ndims) {
    auto name = location_name(field.location, ndims);
    for (int axis = 0; axis < ndims; ++axis)
        name += range_name(field, axis);
    return name;
}

std::string coordinates_name(Dataset const& field, int ndims, int axis) {
    return join({mesh_name(field, ndims), ".", axis_name(axis)});
}

std::string path_in_file(Dataset::Kind kind, std::string_view name) {
    constexpr char const* groups[] = {"/fields/", "/scalars/", "/traces/", "/coordinates/", "/positions/"};
    return join({groups[static_cast<int>(kind)], escaped_name(name)});
}

} // namespace suri::detail
