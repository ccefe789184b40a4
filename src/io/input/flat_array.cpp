#include "flat_array.hpp"

#include "formats.hpp"

#include <algorithm>

#include <fcntl.h>

namespace suri::detail::input {
namespace {

/// Reads a file in small windows, at offsets that rise. Mapping it would keep every page that was touched in memory.
class FileWindow {
public:
    FileWindow(FlatArray const& array, Index end) : array_(array), end_(end) {}

    std::byte const* value_at(Index offset) {
        if (offset + array_.type.bytes > start_ + std::ssize(bytes_)) {
            start_ = offset;
            bytes_ = array_.file.read_at(offset, lesser(end_ - offset, 16384));
            if (std::ssize(bytes_) < array_.type.bytes)
                cannot_read(array_.file_name, {"it was truncated while it was being read"});
        }
        return reinterpret_cast<std::byte const*>(bytes_.data()) + (offset - start_);
    }

private:
    FlatArray const& array_;
    Index end_;
    Index start_ = 0;
    std::string bytes_;
};

/// Describes one of the nested loops over a hyperslab.
struct FlatLoop {
    Index count;
    Index file_stride;  ///< This counts bytes.
    Index value_stride; ///< This counts elements.
};

void load_loops(FlatLoop const* loop, FlatLoop const* innermost, Index offset, double* values, FileWindow& window,
                LoadNumber load) {
    for (Index i = 0; i < loop->count; ++i, offset += loop->file_stride)
        if (loop == innermost)
            values[i * loop->value_stride] = load(window.value_at(offset));
        else
            load_loops(loop + 1, innermost, offset, values + i * loop->value_stride, window, load);
}

NumberType raw_type(std::string const& name) {
    using enum NumberType::Kind;
    for (auto const& [stem, kind] : {std::pair("float", real), {"int", signed_integer}, {"uint", unsigned_integer}})
        for (int const bytes : {1, 2, 4, 8})
            if (name == join({stem, 8 * bytes}))
                return {kind, bytes};
    return {};
}

} // namespace

FlatArray::FlatArray(std::string const& name) : file(name, O_RDONLY | O_NONBLOCK) {
    file_name = name;
}

void FlatArray::read(Hyperslab const& hyperslab, double* values) const {
    std::vector<FlatLoop> loops(dimensions.size());
    Index value_stride = 1;
    for (auto i = loops.size(); i-- > 0; value_stride *= hyperslab.count[i])
        loops[i] = {hyperslab.count[i], 0, value_stride};
    Index first = offset;
    Index span = type.bytes;
    Index file_stride = type.bytes;
    for (std::size_t k = 0; k < loops.size(); ++k) {
        auto const i = fortran_order ? k : loops.size() - 1 - k;
        loops[i].file_stride = file_stride;
        first += hyperslab.start[i] * file_stride;
        span += (hyperslab.count[i] - 1) * file_stride;
        file_stride *= dimensions[i].size;
    }
    if (fortran_order)
        std::ranges::reverse(loops);
    std::erase_if(loops, [](FlatLoop const& loop) { return loop.count == 1; });
    loops.insert(loops.begin(), {1, 0, 0});
    FileWindow window(*this, first + span);
    load_loops(&loops.front(), &loops.back(), first, values, window, loader_of(type, big_endian));
}

std::unique_ptr<Variable> open_raw(std::string const& path, io::RawLayout const& layout,
                                   std::vector<Variable::Dimension> dimensions) {
    auto array = std::make_unique<FlatArray>(path);
    array->type = raw_type(layout.type);
    if (loader_of(array->type) == nullptr)
        cannot_read(path, {"the raw type ", excerpt(layout.type), " is unknown; use float16, float32, float64, ",
                           "int8 to int64, or uint8 to uint64"});
    if (layout.header_bytes < 0 || layout.trailer_bytes < 0 ||
        std::ranges::any_of(layout.shape, [](Index size) { return size < 1; }))
        cannot_read(path, {"a raw file's shape must be positive, and its header and trailer must not be negative"});
    if (!layout.shape.empty())
        dimensions.clear();
    for (Index const size : layout.shape)
        dimensions.push_back({size});
    array->dimensions = dimensions;
    array->offset = layout.header_bytes;
    array->big_endian = layout.byte_order == std::endian::big;

    Index const skipped = saturating_add(layout.header_bytes, layout.trailer_bytes);
    if (Index const needed = saturating_add(array->bytes(), skipped); needed != array->file.size())
        cannot_read(path, {"it has ", array->file.size(), " bytes, but shape ", shape_text(dimensions), " of ",
                           layout.type, skipped > 0 ? join({" and ", skipped, " skipped bytes"}) : "", " would have ",
                           needed, "; check the type, shape, header_bytes and trailer_bytes of .raw"});
    return array;
}

} // namespace suri::detail::input
