#include "array_file.hpp"

#include "../state/contents.hpp"

namespace suri::detail::input {

Index Hyperslab::size() const {
    Index points = 1;
    for (Index const length : count)
        points = saturating_mul(points, length);
    return points;
}

Hyperslab Variable::all() const {
    Hyperslab hyperslab{std::vector<Index>(dimensions.size(), 0), {}};
    for (auto const& dimension : dimensions)
        hyperslab.count.push_back(dimension.size);
    return hyperslab;
}

std::size_t Variable::cache_bytes(Index chunks) const {
    Index bytes = chunks * type.bytes;
    for (auto const& dimension : dimensions)
        bytes = saturating_mul(bytes, dimension.chunk);
    return static_cast<std::size_t>(is_filtered ? bytes : lesser(bytes, 4 << 20));
}

std::string Variable::description() const {
    return path.empty() ? "array" : "dataset " + excerpt(path);
}

void Variable::refuse(Pieces cause) const {
    cannot_read(file_name, {"its ", description(), " ", join(cause)});
}

std::string last_name(std::string const& path) {
    return path.substr(path.rfind('/') + 1);
}

std::string group_of(std::string const& path) {
    auto const slash = path.rfind('/');
    return slash == std::string::npos ? "" : path.substr(0, slash);
}

std::string shape_text(std::vector<Variable::Dimension> const& dimensions) {
    auto const text = join_each(dimensions, ", ", [](Variable::Dimension const& it) {
        return join({it.name.empty() ? "" : escaped_name(it.name) + ": ", it.size});
    });
    return join({"(", text, dimensions.size() == 1 ? ",)" : ")"});
}

} // namespace suri::detail::input
