// Each rank computes the pixels for its own points, so that no rank needs the whole slice.
#include "../state/contents.hpp"
#include "image.hpp"

#include <suri/io/picture.hpp>

#include <cfloat>
#include <cmath>

namespace suri::detail {
namespace {

constexpr std::uint64_t top_bit = std::uint64_t{1} << 63U;

/// Maps finite numbers to integers in the same order, and NaNs and infinities above them all. No number maps to zero.
std::uint64_t ordered_bits(double value) {
    auto const bits = bit_cast<std::uint64_t>(value);
    return !std::isfinite(value) ? ~std::uint64_t{0} : bits >= top_bit ? ~bits : bits | top_bit;
}

double from_ordered_bits(std::uint64_t bits) {
    return bit_cast<double>(bits >= top_bit ? bits & ~top_bit : ~bits);
}

struct SlicePlane {
    int across = 2;
    Index at = 0;
    int right = 0;
    int up = 1;
};

SlicePlane choose_plane(std::string const& path, Dataset const& values, io::PictureOptions const& options) {
    if (holds_nothing(values.points))
        cannot_write(path, {"there are no points to draw"});
    int thin = 2;
    for (int axis = 0; axis < 3; ++axis)
        thin = values.points[axis] == 1 ? axis : thin;
    int const across = options.across.value_or(thin);
    if (across < 0 || across > 2)
        cannot_write(path, {"the slice is across axis ", across, "; it must be 0, 1 or 2"});
    Index const first = values.corner[across];
    Index const at = options.at.value_or(first + values.points[across] / 2);
    if (at < first || at >= first + values.points[across])
        cannot_write(path, {"the slice is at ", axis_name(across), " = ", at, ", but the points go from ", first,
                            " to ", first + values.points[across] - 1});
    double const low = options.low.value_or(-DBL_MAX);
    if (double const high = options.high.value_or(DBL_MAX); !std::isfinite(low) || !std::isfinite(high) || low >= high)
        cannot_write(path, {"the colour bar's ends must be finite, and low below high"});
    return {across, at - first, across == 0 ? 1 : 0, across == 2 ? 1 : 2};
}

/// Reduces a slice to at most one cell per pixel. A cell shows its first point, unless any of its points is not finite.
class Canvas {
public:
    Canvas(Dataset const& values, SlicePlane const& plane)
        : plane_(plane), points_(values.points[plane.right], values.points[plane.up]) {
        for (int axis = 0; axis < 2; ++axis)
            pixels_[axis] = greater(points_[axis] * drawing::side / greater(points_[0], points_[1]), 16);
        cells_ = min(points_, pixels_);
        words.resize(static_cast<std::size_t>(product(cells_)) + 2);
    }

    void add(Dataset const& dataset, Box<3> own_part) {
        own_part.lo[plane_.across] = greater(own_part.lo[plane_.across], plane_.at);
        own_part.hi[plane_.across] = lesser(own_part.hi[plane_.across], plane_.at + 1);
        for_values(dataset, own_part, [&](Box<3> const& piece, std::byte const* values) {
            Vec<3> at;
            for (Index i = 0; i < product(piece.extents()); ++i, advance(at, piece.extents()))
                add_point({(piece.lo + at)[plane_.right], (piece.lo + at)[plane_.up]},
                          load_element(dataset.type, values, i));
        });
    }

    drawing::Slice finish(io::PictureOptions const& options, Dataset const& values, Geometry const& geometry) const {
        double const least = words[0] == 0 ? 0 : -from_ordered_bits(words[0]);
        double const most = words[1] == 0 ? 0 : from_ordered_bits(words[1]);
        double const low = options.low.value_or(std::min(least, options.high.value_or(least)));
        drawing::Slice slice{static_cast<int>(pixels_[0]),
                             static_cast<int>(pixels_[1]),
                             {},
                             low,
                             options.high.value_or(std::max(most, low)),
                             options.caption.value_or(values.name)};
        Vec<2> pixel;
        do
            slice.values.push_back(from_ordered_bits(
                words[word_of({cell_at(0, pixel[0], values, geometry), cell_at(1, pixel[1], values, geometry)})]));
        while (advance(pixel, pixels_));
        return slice;
    }

    /// Holds the negated minimum, the maximum, and then the cells. The ranks merge them by taking each word's maximum.
    std::vector<std::uint64_t> words;

private:
    /// Returns the cell that a pixel shows. Along a stretched axis, the picture is true to scale.
    Index cell_at(int side, Index pixel, Dataset const& values, Geometry const& geometry) const {
        int const axis = side == 0 ? plane_.right : plane_.up;
        auto const& along = geometry[axis];
        if (along.places == nullptr || points_[side] == 1)
            return pixel * cells_[side] / pixels_[side];
        bool const on_faces = staggered(values.location, axis);
        Index const first = 2 * values.corner[axis] - (on_faces ? 1 : 0);
        double const low = along.place(greater(first, 0));
        double const high = along.place(lesser(first + 2 * points_[side], 2 * along.cells));
        double const x = low + (high - low) * (static_cast<double>(pixel) + 0.5) / static_cast<double>(pixels_[side]);
        Index const point = static_cast<Index>(along.cells_at(x) + (on_faces ? 0.5 : 0)) - values.corner[axis];
        return std::clamp(point, Index{0}, points_[side] - 1) * cells_[side] / points_[side];
    }

    std::size_t word_of(Vec<2> const& cell) const {
        return static_cast<std::size_t>(2 + cell[0] + cells_[0] * cell[1]);
    }

    void add_point(Vec<2> const& point, double value) {
        auto const raise = [&](std::size_t word, double to) { words[word] = std::max(words[word], ordered_bits(to)); };
        auto const cell = point * cells_ / points_;
        if (!std::isfinite(value) || point == ceil_div(cell * points_, cells_))
            raise(word_of(cell), value);
        if (std::isfinite(value)) {
            raise(0, -value);
            raise(1, value);
        }
    }

    SlicePlane plane_;
    Vec<2> points_;
    Vec<2> pixels_;
    Vec<2> cells_;
};

void draw_dataset(std::string const& path, Shared<Transport> const& ranks, Dataset const& values,
                  Geometry const& geometry, io::PictureOptions const& options) {
    std::unique_ptr<Canvas> canvas;
    on_all(ranks, [&] {
        canvas = std::make_unique<Canvas>(values, choose_plane(path, values, options));
        canvas->add(values, values.own_part(ranks));
    });
    combine_over(ranks, canvas->words, Transport::Merge::max);
    on_root(ranks, [&] { replace_file(path, encode_png(render(canvas->finish(options, values, geometry)), path)); });
}

} // namespace

void write_png(std::string const& path, Kernels const& kernels, FieldPart const& field,
               io::PictureOptions const& options) {
    auto const& ranks = field->grid->ranks;
    agree_on_file(ranks, "write_png", path,
                  join({"a slice across ", options.across.value_or(-1), " at ", options.at.value_or(-1), "\n",
                        call_on("the region", *field, field.region)}));
    draw_dataset(path, ranks, dataset_of(kernels, field), field->grid->geometry, options);
}

void write_png(std::string const& path, ElementType type, View<std::byte const, 3> const& values,
               io::PictureOptions const& options) {
    draw_dataset(path, {},
                 {.kind = Dataset::Kind::field,
                  .name = "",
                  .type = type,
                  .points = values.extents(),
                  .held = {{}, values.extents()},
                  .data = values.data(),
                  .pitches = values.pitches()},
                 {}, options);
}

} // namespace suri::detail

void suri::io::check_png_path(std::string const& path) {
    detail::drawing::require_png(path);
    detail::check_writable(path);
}
