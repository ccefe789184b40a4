#pragma once

#include <suri/grid/field.hpp>
#include <suri/run/kernels.hpp>

#include <optional>

namespace suri {
namespace io {

struct PictureOptions {
    /// The slice is normal to this axis. The default is the last axis along which the region is one point thick, or
    /// else z.
    std::optional<int> across{};
    /// The slice lies at this index of that axis. The default is the region's middle.
    std::optional<Index> at{};
    /// These are the ends of the colour bar. The defaults are the slice's least and greatest finite values.
    std::optional<double> low{};
    std::optional<double> high{};
    /// The default is the field's name.
    std::optional<std::string> caption{};
};

} // namespace io

namespace detail {

void write_png(std::string const& path, Kernels const& kernels, FieldPart const& field,
               io::PictureOptions const& options);
void write_png(std::string const& path, ElementType type, View<std::byte const, 3> const& values,
               io::PictureOptions const& options);

} // namespace detail

namespace io {

/// Draws the field's region, or a slice of it, beside a colour bar. Values that are not finite are red. An existing
/// file is replaced only by a whole new one. All ranks call it.
template <stencil::FieldElement T, int N, Backend Acc, stencil::Location L>
void write_png(std::string const& path, stencil::Field<T, N, Acc, L> const& field, PictureOptions const& options = {}) {
    detail::write_png(path, detail::kernels_of<Acc>(), detail::state_of(field), options);
}

/// Draws values in host memory, such as a snapshot's. It needs no other rank.
template <class T, int N>
    requires(stencil::FieldElement<std::remove_const_t<T>> && N <= 3)
void write_png(std::string const& path, View<T, N> const& values, PictureOptions const& options = {}) {
    detail::write_png(path, detail::element_type<std::remove_const_t<T>>,
                      {reinterpret_cast<std::byte const*>(values.data()), detail::with_rank<3>(values.extents(), 1),
                       detail::with_rank<3>(values.pitches(), 0)},
                      options);
}

/// Throws unless a picture could be written there, and changes nothing. It spares a long run a failure at its end.
void check_png_path(std::string const& path);

} // namespace io
} // namespace suri
