#include <suri/core/error.hpp>

#include <cstdio>

namespace suri::detail {
namespace {

std::string_view text_of(std::string_view text) {
    return text;
}

std::string text_of(Integer auto value) {
    return std::to_string(value);
}

std::string text_of(double value) {
    char text[32];
    std::snprintf(text, sizeof text, "%g", value);
    return text;
}

std::string text_of(AnyVec const& v) {
    std::string text = "{";
    for (int axis = 0; axis < v.rank; ++axis)
        text.append(axis > 0 ? ", " : "").append(std::to_string(v.values[axis]));
    return text.append("}");
}

template <int N>
std::string text_of(Vec<N> const& v) {
    return text_of(AnyVec(v));
}

std::string_view text_of(TypeName const& type) {
    return short_name(type);
}

} // namespace

// Cuts `Name` out of "... [with T = outer::Name<arguments>]".
std::string_view short_name(TypeName type) {
    std::string_view name = type.signature;
    name.remove_prefix(name.find("T = ") + 4);
    if (name.starts_with("const "))
        name.remove_prefix(6);
    std::size_t first = 0;
    std::size_t last = name.size() - 1;
    int depth = 0;
    for (std::size_t i = 0; i + 1 < name.size(); ++i) {
        if (name[i] == '<' || name[i] == '(') {
            last = depth++ == 0 ? i : last;
        } else if (name[i] == '>' || name[i] == ')') {
            --depth;
        } else if (name[i] == ':' && depth == 0) {
            first = i + 1;
            last = name.size() - 1;
        }
    }
    // A lambda's whole name is in brackets, so nothing is left of it.
    return last > first ? name.substr(first, last - first) : "lambda";
}

void Piece::append_text(std::string& message, void const* text) {
    message += static_cast<char const*>(text);
}

template <class T>
void Piece::append_to(std::string& message, void const* value) {
    message += text_of(*static_cast<T const*>(value));
}

template void Piece::append_to<std::string>(std::string&, void const*);
template void Piece::append_to<std::string_view>(std::string&, void const*);
template void Piece::append_to<int>(std::string&, void const*);
template void Piece::append_to<Index>(std::string&, void const*);
template void Piece::append_to<double>(std::string&, void const*);
template void Piece::append_to<Vec<1>>(std::string&, void const*);
template void Piece::append_to<Vec<2>>(std::string&, void const*);
template void Piece::append_to<Vec<3>>(std::string&, void const*);
template void Piece::append_to<Vec<4>>(std::string&, void const*);
template void Piece::append_to<AnyVec>(std::string&, void const*);
template void Piece::append_to<TypeName>(std::string&, void const*);

std::string join(Pieces pieces) {
    std::string message;
    for (auto const& piece : pieces)
        piece.print(message, piece.value);
    return message;
}

void fail(Pieces pieces) {
    throw Error(join(pieces));
}

void warn(Pieces pieces) {
    std::fprintf(stderr, "suri: %s\n", join(pieces).c_str());
}

void check_extents(char const* call, AnyVec const& extents) {
    for (int axis = 0; axis < extents.rank; ++axis)
        if (extents.values[axis] < 0)
            fail({call, ": extents ", extents, " are negative on axis ", axis,
                  " (or came from an unsigned number above 2^63); extents must be 0 or more"});
    if (saturating_product(extents.values) == overflow)
        fail({call, ": extents ", extents, " overflow a 64-bit count of elements; use smaller extents"});
}

void check_box(Pieces call, AnyVec const& lo, AnyVec const& hi, AnyVec const& extents) {
    for (int axis = 0; axis < extents.rank; ++axis)
        if (lo.values[axis] < 0 || lo.values[axis] > hi.values[axis] || hi.values[axis] > extents.values[axis])
            fail({join(call), ": the box from ", lo, " to ", hi, " is no part of extents ", extents,
                  "; every axis needs 0 <= lo <= hi <= extent"});
}

} // namespace suri::detail
