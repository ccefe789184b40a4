// Fitting a file's array to a field.
#include "../hdf5/store.hpp"
#include "array_file.hpp"

#include <suri/io/arrays.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include <fcntl.h>

namespace suri::detail {
namespace {

/// For each of a file's axes, the grid's. Those of length one have none.
using AxisMap = std::vector<std::optional<int>>;

std::optional<int> axis_called(std::string name) {
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    constexpr std::pair<std::string_view, int> known[] = {{"x", 0},   {"lon", 0},      {"longitude", 0}, {"y", 1},
                                                          {"lat", 1}, {"latitude", 1}, {"z", 2}};
    for (auto const& [word, axis] : known)
        if (name == word)
            return axis;
    return {};
}

std::optional<AxisMap> fit_axes(ArrayFile const& file, Vec<3> const& extents, bool x_first) {
    std::vector<int> axes; // in the file's order
    for (int axis = 0; axis < 3; ++axis)
        if (extents[axis] != 1)
            axes.insert(x_first ? axes.end() : axes.begin(), axis);
    std::vector<int> named;
    for (auto const& dimension : file.dimensions)
        if (dimension.size != 1)
            named.push_back(axis_called(dimension.name).value_or(-1));
    if (named.size() != axes.size())
        return {};
    // The axes that the file does not name take the places that are left.
    auto rest = axes;
    for (int& axis : named)
        axis = std::erase(rest, axis) > 0 ? axis : -1;
    for (std::size_t i = 0, used = 0; i < named.size(); ++i)
        axes[i] = named[i] >= 0 ? named[i] : rest[used++];

    AxisMap map;
    auto next = axes.begin();
    for (auto const& dimension : file.dimensions) {
        if (dimension.size != 1 && dimension.size != extents[*next])
            return {};
        map.push_back(dimension.size != 1 ? std::optional(*next++) : std::nullopt);
    }
    return map;
}

/// The shape that an array for the field must have, and the order of its axes.
std::string wanted_shape(FieldPart const& field, bool x_first) {
    std::vector<ArrayFile::Dimension> dimensions;
    for (int axis = 0; axis < field->grid->rank; ++axis)
        if (spans(field->location, axis))
            dimensions.insert(x_first ? dimensions.end() : dimensions.begin(),
                              {field.region.extents()[axis], axis_name(axis)});
    std::string order;
    for (auto& dimension : dimensions)
        order += join({order.empty() ? "" : ", ", std::exchange(dimension.name, "")});
    return join({"\"", field->name, "\" needs shape ", shape_text(dimensions), ", indexed [", order, "]"});
}

std::unique_ptr<ArrayFile> open_array(std::string const& path, FieldPart const& field, io::ReadOptions const& options) {
    OpenFile const file(path, O_RDONLY | O_NONBLOCK);
    auto const start = file.read(lesser(file.size(), 8));
    if (start.starts_with(npy_magic) && !options.dataset.empty())
        cannot_read(path, {"it is a .npy file, which has one array and no dataset ", excerpt(options.dataset)});
    if (start.starts_with(npy_magic))
        return open_npy(path);
    if (start.starts_with("CDF"))
        cannot_read(path, {"it is a classic NetCDF file; convert it with `nccopy -k nc4`, or save it as NETCDF4"});
    if (start.starts_with("PK"))
        cannot_read(path, {"it is a zip archive, as .npz files are; unpack it, or use numpy.save"});
    if (start.empty() || !looks_like_hdf5(path))
        cannot_read(path, {start.empty() ? "it is empty" : "it is no .npy, HDF5 or NetCDF-4 file"});
#ifdef SURI_HAS_HDF5
    return open_hdf5_array(
        path, options.dataset, field->name, wanted_shape(field, options.x_first),
        [&](ArrayFile const& array) { return fit_axes(array, field.region.extents(), options.x_first).has_value(); });
#else
    return nullptr; // `looks_like_hdf5` has thrown.
#endif
}

template <class T>
bool can_hold(double value) {
    if constexpr (std::is_integral_v<T>)
        return value == std::trunc(value) && value >= std::numeric_limits<T>::min() &&
               value <= std::numeric_limits<T>::max();
    else
        return !std::isfinite(value) || std::abs(value) <= std::numeric_limits<T>::max();
}

/// One rank's part in reading a field.
class ArrayReader {
public:
    ArrayReader(std::string const& path, FieldPart const& field, io::ReadOptions const& options)
        : path_(path), field_(field), file_(open_array(path, field, options)) {
        auto const extents = field.region.extents();
        auto const map = fit_axes(*file_, extents, options.x_first);
        if (!map)
            cannot_read(path, {"its ", file_->description, " has shape ", shape_text(file_->dimensions), ", but ",
                               wanted_shape(field, options.x_first),
                               fit_axes(*file_, extents, !options.x_first) ? "; its transpose would fit" : ""});
        map_ = *map;
    }

    /// Throws at a value that the field cannot hold.
    void pass(bool stores) {
        for_pieces(intersection(field_.region, field_->held()), [&](Box<3> const& piece) {
            with_element(field_->type, [&]<class T>(T) {
                auto values = read_piece<T>(piece);
                if (stores)
                    store_held(*field_, piece, reinterpret_cast<std::byte*>(values.data()));
            });
        });
    }

private:
    template <class T>
    std::vector<T> read_piece(Box<3> const& piece) {
        auto const extents = piece.extents();
        std::vector<Index> start(map_.size(), 0);
        std::vector<Index> count(map_.size(), 1);
        Vec<3> pitches;
        Index first = 0;
        Index size = 1;
        for (auto i = map_.size(); i-- > 0;) {
            int const axis = map_[i].value_or(-1);
            if (axis < 0)
                continue;
            bool const flips = file_->dimensions[i].descends;
            start[i] = flips ? field_.region.hi[axis] - piece.hi[axis] : piece.lo[axis] - field_.region.lo[axis];
            count[i] = extents[axis];
            pitches[axis] = flips ? -size : size;
            first += flips ? (count[i] - 1) * size : 0;
            size *= count[i];
        }
        numbers_.resize(static_cast<std::size_t>(size));
        file_->read(start, count, numbers_.data());

        std::vector<T> values(numbers_.size());
        Vec<3> at;
        for (auto& value : values) {
            double const number = numbers_[static_cast<std::size_t>(first + dot(at, pitches))];
            if (!can_hold<T>(number))
                cannot_read(path_, {"its ", file_->description, " has ", exactly(number), " for point ",
                                    on_grid(*field_->grid, piece.lo + at), ", which the ", type_name(field_->type),
                                    " of \"", field_->name, "\" cannot hold"});
            value = static_cast<T>(number);
            advance(at, extents);
        }
        return values;
    }

    std::string path_;
    FieldPart field_;
    std::unique_ptr<ArrayFile> file_;
    AxisMap map_;
    std::vector<double> numbers_;
};

} // namespace

std::string shape_text(std::vector<ArrayFile::Dimension> const& dimensions) {
    std::string text;
    for (auto const& dimension : dimensions)
        text += join({text.empty() ? "" : ", ", dimension.name.empty() ? "" : escaped_name(dimension.name) + ": ",
                      dimension.size});
    return join({"(", text, dimensions.size() == 1 ? ",)" : ")"});
}

void read_array(FieldPart const& field, std::string const& path, io::ReadOptions const& options) {
    auto const& ranks = field->grid->ranks;
    agree_on_file(ranks, "read_array", path,
                  join({"dataset \"", options.dataset, options.x_first ? "\", x first\n" : "\"\n",
                        call_on("the region", *field, field.region)}));
    std::unique_ptr<ArrayReader> reader;
    on_all(ranks, [&] {
        reader = std::make_unique<ArrayReader>(path, field, options);
        reader->pass(false);
    });
    field->mark_changed();
    on_all(ranks, [&] { reader->pass(true); });
}

} // namespace suri::detail
