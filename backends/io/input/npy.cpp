// numpy's format: a magic word, a version, the header's length, a Python dictionary, and the values.
#include "../raw.hpp"
#include "array_file.hpp"

#include <suri/io/arrays.hpp>

#include <algorithm>
#include <charconv>
#include <cstring>

#include <fcntl.h>
#include <sys/mman.h>

namespace suri::detail {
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
    std::vector<ArrayFile::Dimension> dimensions;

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
            auto const [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
            if (error != std::errc{} || size < 0 || dimensions.size() == 64)
                refuse("a size that can be");
            rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
            accept("L"); // Python 2
            dimensions.push_back({size});
            separator(")");
        }
    }

    std::string_view rest_;
    std::string const& path_;
};

template <class T>
double npy_number(std::byte const* at, bool big_endian) {
    std::byte bytes[sizeof(T)];
    std::memcpy(bytes, at, sizeof bytes);
    if (big_endian)
        std::ranges::reverse(bytes);
    T number;
    std::memcpy(&number, bytes, sizeof number);
    return static_cast<double>(number);
}

class NpyFile final : public ArrayFile {
public:
    explicit NpyFile(std::string const& path) {
        OpenFile const file(path, O_RDONLY);
        size_ = file.size();
        NpyHeader const header(read_header(file, path), path);
        dimensions = header.dimensions;
        choose_type(header.type, path);
        Index bytes = element_bytes_;
        strides_.resize(dimensions.size());
        for (std::size_t i = 0; i < dimensions.size(); ++i) {
            auto const axis = header.fortran_order ? i : dimensions.size() - 1 - i;
            strides_[axis] = bytes;
            bytes = saturating_mul(bytes, dimensions[axis].size);
        }
        if (bytes > size_ - start_)
            cannot_read(path, {"it is truncated, or its header is damaged: it claims shape ", shape_text(dimensions),
                               " of ", header.type, ", but has only ", size_ - start_, " bytes of values"});
        mapping_ = mmap(nullptr, static_cast<std::size_t>(size_), PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
        if (mapping_ == MAP_FAILED)
            cannot_read(path, {last_error()});
    }
    NpyFile(NpyFile const&) = delete;
    NpyFile& operator=(NpyFile const&) = delete;
    ~NpyFile() override { munmap(mapping_, static_cast<std::size_t>(size_)); }

    void read(std::vector<Index> const& start, std::vector<Index> const& count, double* values) const override {
        read_from(0, static_cast<std::byte const*>(mapping_) + start_, start, count, values);
    }

private:
    std::string read_header(OpenFile const& file, std::string const& path) {
        auto const take = [&](Index bytes) {
            if (bytes > size_ - start_)
                cannot_read(path, {"it is truncated: it ends within its header"});
            start_ += bytes;
            return file.read(bytes);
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

    void choose_type(std::string_view type, std::string const& path) {
        constexpr std::pair<std::string_view, double (*)(std::byte const*, bool)> known[] = {
            {"f8", npy_number<double>},        {"f4", npy_number<float>},         {"i8", npy_number<std::int64_t>},
            {"i4", npy_number<std::int32_t>},  {"i2", npy_number<std::int16_t>},  {"i1", npy_number<std::int8_t>},
            {"u8", npy_number<std::uint64_t>}, {"u4", npy_number<std::uint32_t>}, {"u2", npy_number<std::uint16_t>},
            {"u1", npy_number<std::uint8_t>},  {"b1", npy_number<std::uint8_t>}};
        for (auto const& [code, convert] : known)
            if (type.find_first_of("<>|=") == 0 && type.substr(1) == code)
                convert_ = convert;
        if (convert_ == nullptr)
            cannot_read(path, {"its type is ", excerpt(type), "; save float32, float64, integers or booleans"});
        big_endian_ = type[0] == '>';
        element_bytes_ = type[2] - '0';
    }

    void read_from(std::size_t axis, std::byte const* at, std::vector<Index> const& start,
                   std::vector<Index> const& count, double*& values) const {
        if (axis == strides_.size())
            *values++ = convert_(at, big_endian_);
        else
            for (Index i = start[axis]; i < start[axis] + count[axis]; ++i)
                read_from(axis + 1, at + i * strides_[axis], start, count, values);
    }

    Index size_ = 0;
    Index start_ = 0; ///< of the values
    Index element_bytes_ = 0;
    bool big_endian_ = false;
    double (*convert_)(std::byte const*, bool) = nullptr;
    std::vector<Index> strides_;
    void* mapping_ = nullptr;
};

std::string npy_header(Dataset const& dataset) {
    constexpr char const* types[] = {"<f8", "<f4", "<i4", "|u1"};
    std::vector<ArrayFile::Dimension> dimensions;
    for (int axis = dataset.rank - 1; axis >= 0; --axis)
        if (spans(dataset.location, axis))
            dimensions.push_back({dataset.points[axis]});
    auto text = join({"{'descr': '", types[static_cast<int>(dataset.type)],
                      "', 'fortran_order': False, 'shape': ", shape_text(dimensions), ", }"});
    text.append(63 - (10 + text.size()) % 64, ' ') += '\n'; // the values begin at a multiple of 64
    return std::string(npy_magic) + std::string{1, 0, static_cast<char>(text.size()), 0} + text;
}

} // namespace

std::unique_ptr<ArrayFile> open_npy(std::string const& path) {
    return std::make_unique<NpyFile>(path);
}

void write_npy(Kernels const& kernels, FieldPart const& field, std::string const& path) {
    auto const& ranks = field->grid->ranks;
    agree_on_file(ranks, "write_npy", path, call_on("the region", *field, field.region));
    auto const dataset = dataset_of(kernels, field);
    auto const header = npy_header(dataset);
    on_root(ranks, [&] { remove_drafts(path); });
    SharedDraft draft(ranks, path);
    draft.on_file([&](OpenFile const& file) {
        file.reserve(std::ssize(header) + dataset.bytes());
        file.write(header.data(), std::ssize(header), 0);
    });
    draft.write({dataset}, {std::ssize(header)});
    draft.commit();
}

} // namespace suri::detail
