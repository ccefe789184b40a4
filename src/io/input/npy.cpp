// A .npy file holds a magic word, a version, the header's length, a Python dictionary, and then the values.
#include "../state/shared_replacement.hpp"
#include "flat_array.hpp"
#include "formats.hpp"

#include <suri/io/number.hpp>

#include <algorithm>
#include <cstring>

namespace suri::detail {
namespace input {
namespace {

class NpyHeader {
public:
    NpyHeader(std::string_view text, std::string const& path) : rest_(text), path_(path) {
        expect("{");
        unsigned seen = 0;
        while (!accept("}")) {
            auto const key = quoted_text();
            expect(":");
            unsigned const bit = key == "descr" ? 1 : key == "fortran_order" ? 2 : key == "shape" ? 4 : 0;
            if (bit == 0 || (seen & bit) != 0)
                cannot_read(path, {"its header is damaged: it has an unknown or second key ", excerpt(key)});
            seen |= bit;
            (this->*(bit == 1 ? &NpyHeader::take_type : bit == 2 ? &NpyHeader::take_order : &NpyHeader::take_shape))();
            separator("}");
        }
        if (seen != 7)
            cannot_read(path, {"its header is damaged: it lacks descr, fortran_order or shape"});
    }

    std::string type;
    bool fortran_order = false;
    std::vector<Variable::Dimension> dimensions;

private:
    bool comes(std::string_view token) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
        return rest_.starts_with(token);
    }

    bool accept(std::string_view token) {
        bool const found = comes(token);
        rest_.remove_prefix(found ? token.size() : 0);
        return found;
    }

    [[noreturn]] void refuse(std::string_view wanted) const {
        cannot_read(path_, {"its header is damaged: it needs ", wanted, " at ", excerpt(rest_.substr(0, 24))});
    }

    void expect(std::string_view token) {
        if (!accept(token))
            refuse(token);
    }

    void separator(std::string_view end) {
        if (!comes(end))
            expect(",");
    }

    std::string quoted_text() {
        auto const end = comes("'") || comes("\"") ? rest_.find(rest_[0], 1) : std::string_view::npos;
        if (end == std::string_view::npos)
            refuse("a text in quotes");
        std::string const text(rest_.substr(1, end - 1));
        rest_.remove_prefix(end + 1);
        return text;
    }

    void take_type() {
        if (comes("["))
            cannot_read(path_, {"it holds records; save one of their members"});
        type = quoted_text();
    }

    void take_order() {
        fortran_order = accept("True");
        if (!fortran_order)
            expect("False");
    }

    void take_shape() {
        expect("(");
        while (!accept(")")) {
            Index size = 0;
            auto const [end, error] = read_number(rest_, size);
            if (error != std::errc{} || size < 0 || dimensions.size() == 64)
                refuse("a size that can be");
            rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
            accept("L"); // Python 2 wrote this suffix after long integers.
            dimensions.push_back({size});
            separator(")");
        }
    }

    std::string_view rest_;
    std::string const& path_;
};

/// Leaves the array's offset at the first value.
std::string read_npy_header(FlatArray& array) {
    auto const& path = array.file_name;
    auto const take = [&](Index bytes) {
        if (bytes > array.file.size() - array.offset)
            cannot_read(path, {"it is truncated: it ends within its header"});
        array.offset += bytes;
        return array.file.read(bytes);
    };
    int const version = static_cast<unsigned char>(take(8)[6]);
    if (version < 1 || version > 3)
        cannot_read(path, {"it has version ", version, " of the .npy format; only 1 to 3 are known"});
    auto const digits = take(version == 1 ? 2 : 4);
    Index length = 0;
    std::memcpy(&length, digits.data(), digits.size());
    if (length > 65535)
        cannot_read(path, {"its header is damaged: it claims ", length, " bytes"});
    return take(length);
}

/// Parses a code such as "<f8".
NumberType npy_type(std::string_view code) {
    using enum NumberType::Kind;
    if (code.size() != 3 || code.find_first_of("<>|=") != 0)
        return {};
    bool const is_unsigned = code[1] == 'u' || code.ends_with("b1");
    return {code[1] == 'f'   ? real
            : code[1] == 'i' ? signed_integer
            : is_unsigned    ? unsigned_integer
                             : none,
            code[2] - '0'};
}

std::string npy_header(Dataset const& dataset) {
    constexpr char const* types[] = {"<f8", "<f4", "<i4", "|u1"};
    std::vector<Variable::Dimension> dimensions;
    for (int axis = dataset.ndims - 1; axis >= 0; --axis)
        if (spans(dataset.location, axis))
            dimensions.push_back({dataset.points[axis]});
    auto text = join({"{'descr': '", types[static_cast<int>(dataset.type)],
                      "', 'fortran_order': False, 'shape': ", shape_text(dimensions), ", }"});
    text.append(63 - (10 + text.size()) % 64, ' ') += '\n'; // The values begin at a multiple of 64 bytes.
    return std::string(npy_magic) + std::string{1, 0, static_cast<char>(text.size()), 0} + text;
}

} // namespace

std::unique_ptr<Variable> open_npy(std::string const& path) {
    auto array = std::make_unique<FlatArray>(path);
    NpyHeader const header(read_npy_header(*array), path);
    array->type = npy_type(header.type);
    if (loader_of(array->type) == nullptr)
        cannot_read(path, {"its type is ", excerpt(header.type), "; save float32, float64, integers or booleans"});
    array->big_endian = header.type[0] == '>';
    array->fortran_order = header.fortran_order;
    array->dimensions = header.dimensions;
    if (Index const there = array->file.size() - array->offset; array->bytes() > there)
        cannot_read(path, {"it is truncated, or its header is damaged: it claims shape ", shape_text(header.dimensions),
                           " of ", header.type, ", but has only ", there, " bytes of values"});
    return array;
}

} // namespace input

void write_npy(Kernels const& kernels, FieldPart const& field, std::string const& path) {
    auto const& ranks = field->grid->ranks;
    agree_on_file(ranks, "write_npy", path, call_on("the region", *field, field.region));
    auto const dataset = dataset_of(kernels, field);
    auto const header = input::npy_header(dataset);
    on_root(ranks, [&] { remove_temporary_files(path); });
    SharedReplacement replacement(ranks, path);
    replacement.on_file([&](OpenFile const& file) {
        file.reserve(std::ssize(header) + dataset.bytes());
        file.write(header.data(), std::ssize(header), 0);
    });
    replacement.write({dataset}, {std::ssize(header)});
    replacement.commit();
}

} // namespace suri::detail
