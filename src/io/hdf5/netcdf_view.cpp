// NetCDF-4's dimensions are HDF5's dimension scales: datasets and their users point to each other through attributes.
#include "library.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>

namespace suri::detail::hdf5 {
namespace {

class NetcdfView {
public:
    NetcdfView(hid_t file, Contents const& frame) : file_(file), grid_ndims_(static_cast<int>(frame.axes.size())) {
        add_doubles(claim("time"), {}, &frame.clock.time);
        for (auto const& dataset : frame.datasets)
            for (int axis = 0; axis < 3 && is_shown_field(dataset); ++axis)
                add_dimension(frame, dataset, axis);
        for (auto const& dataset : frame.datasets) {
            if (is_shown_field(dataset))
                attach_dimensions(dataset, add_variable(dataset));
            else if (dataset.kind == Dataset::Kind::scalar)
                add_variable(dataset);
        }
        for (auto const& [name, users] : users_)
            list_users(name, users);
    }

private:
    struct User {
        hobj_ref_t dataset;
        std::int64_t dimension;
    };

    static bool is_shown_field(Dataset const& dataset) {
        return dataset.kind == Dataset::Kind::field && dataset.bytes() > 0;
    }

    /// Returns whether the field is a slab or a profile that does not vary along this axis.
    bool is_flat(Dataset const& field, int axis) const { return axis < grid_ndims_ && !spans(field.location, axis); }

    std::string dimension_name(Dataset const& field, int axis) const {
        bool const on_faces = axis < grid_ndims_ && staggered(field.location, axis);
        return join({axis_name(axis),
                     is_flat(field, axis) ? "_flat"
                     : on_faces           ? "_face"
                                          : "",
                     axis < grid_ndims_ ? range_name(field, axis) : ""});
    }

    Id open(std::string const& name) const { return Id(H5Dopen2(file_, name.c_str(), H5P_DEFAULT)); }

    /// Returns a name that NetCDF accepts, and that nothing else at the root has.
    std::string claim(std::string const& wanted) {
        auto name = wanted == "." ? escaped_name(wanted) : printable_name(wanted, "/", 200);
        while (!names_.insert(name).second)
            name += '_';
        return name;
    }

    hobj_ref_t reference_to(std::string const& name) const {
        hobj_ref_t reference = 0;
        check(H5Rcreate(&reference, file_, name.c_str(), H5R_OBJECT, -1));
        return reference;
    }

    Id add_doubles(std::string const& name, std::vector<hsize_t> const& shape, void const* values) const {
        Id const creation(H5Pcreate(H5P_DATASET_CREATE));
        check(H5Pset_obj_track_times(creation, false));
        Id dataset(
            H5Dcreate2(file_, name.c_str(), H5T_IEEE_F64LE, space_of(shape), H5P_DEFAULT, creation, H5P_DEFAULT));
        check(H5Dwrite(dataset, H5T_IEEE_F64LE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
        return dataset;
    }

    /// Copies the coordinates instead of linking to them. h5netcdf may name a dimension after any hard link to its
    /// scale, and VTK follows no soft link.
    void add_dimension(Contents const& frame, Dataset const& field, int axis) {
        auto const name = dimension_name(field, axis);
        if (!names_.insert(name).second)
            return;
        auto const coordinates = std::ranges::find_if(frame.datasets, [&](Dataset const& dataset) {
            return dataset.kind == Dataset::Kind::coordinates &&
                   dataset.name == coordinates_name(field, grid_ndims_, axis);
        });
        auto const scale = add_doubles(name, slowest_first(coordinates->points, 1), coordinates->data);
        write_c_string(scale, "CLASS", "DIMENSION_SCALE");
        if (is_flat(field, axis))
            return write_c_string(scale, "NAME", "This is a netCDF dimension but not a netCDF variable.         1");
        write_c_string(scale, "NAME", name);
        write_attribute(scale, "axis", std::string(1, "XYZ"[axis]));
    }

    /// Returns the variable's name. The link is soft, so that a walk through the file finds the dataset in its own
    /// group.
    std::string add_variable(Dataset const& dataset) {
        auto const name = claim(dataset.name);
        check(H5Lcreate_soft(path_in_file(dataset.kind, dataset.name).c_str(), file_, name.c_str(), H5P_DEFAULT,
                             H5P_DEFAULT));
        write_attribute(open(name), "coordinates", "time");
        return name;
    }

    void attach_dimensions(Dataset const& field, std::string const& name) {
        hobj_ref_t scales[3] = {};
        hvl_t lists[3] = {};
        for (int i = 0; i < 3; ++i) {
            auto const dimension = dimension_name(field, 2 - i);
            scales[i] = reference_to(dimension);
            lists[i] = {1, &scales[i]};
            users_[dimension].push_back({reference_to(name), i});
        }
        write_attribute(open(name), "DIMENSION_LIST", Id(H5Tvlen_create(H5T_STD_REF_OBJ)), lists, 3);
    }

    void list_users(std::string const& scale, std::vector<User> const& users) const {
        Id const type(H5Tcreate(H5T_COMPOUND, sizeof(User)));
        check(H5Tinsert(type, "dataset", offsetof(User, dataset), H5T_STD_REF_OBJ));
        check(H5Tinsert(type, "dimension", offsetof(User, dimension), H5T_STD_I64LE));
        write_attribute(open(scale), "REFERENCE_LIST", type, users.data(), users.size());
    }

    /// HDF5 recognises a dimension scale only if its attributes end in a null character.
    static void write_c_string(hid_t object, char const* name, std::string const& text) {
        Id const type(H5Tcopy(H5T_C_S1));
        check(H5Tset_size(type, text.size() + 1));
        write_attribute(object, name, type, text.c_str());
    }

    hid_t file_;
    int grid_ndims_;
    std::set<std::string> names_{"fields", "scalars", "coordinates"};
    std::map<std::string, std::vector<User>> users_;
};

} // namespace

void add_netcdf_view(hid_t file, Contents const& frame) {
    NetcdfView const view(file, frame);
}

} // namespace suri::detail::hdf5
