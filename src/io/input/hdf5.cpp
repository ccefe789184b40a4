// Reads other programs' HDF5 files, including NetCDF-4 and MATLAB 7.3. Dimension scales serve as coordinate variables.
#include "formats.hpp"
#include "hdf5_sources.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace suri::detail::input {
namespace {

using hdf5::Id;

/// NetCDF-4 gives this prefix to a variable that has a dimension's name but is not that dimension's coordinate.
constexpr std::string_view not_coordinate_mark = "_nc4_non_coord_";

bool has_attribute(hid_t object, char const* name) {
    return hdf5::check(H5Aexists(object, name)) > 0;
}

/// Enumerations count as integers, because h5py stores booleans as an enumeration.
NumberType hdf5_number_type(hid_t type) {
    using enum NumberType::Kind;
    auto const kind = H5Tget_class(type);
    auto const bytes = static_cast<int>(H5Tget_size(type));
    if (kind == H5T_INTEGER || kind == H5T_ENUM)
        return {H5Tget_sign(type) == H5T_SGN_NONE ? unsigned_integer : signed_integer, bytes};
    return {kind == H5T_FLOAT ? real : none, bytes};
}

Attribute hdf5_attribute(hid_t object, char const* name) {
    if (!has_attribute(object, name))
        return {};
    Id const attribute(H5Aopen(object, name, H5P_DEFAULT));
    Id const type(H5Aget_type(attribute));
    auto const count = static_cast<std::size_t>(hdf5::check(H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute)))));
    Attribute found{.type = hdf5_number_type(type)};
    if (count == 0 || count > H5Aget_storage_size(attribute))
        return {};
    if (found.type.is_number()) {
        found.numbers.resize(count);
        hdf5::check(H5Aread(attribute, H5T_NATIVE_DOUBLE, found.numbers.data()));
    } else if (count == 1 && H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0) {
        // A list of variables may be longer than `read_texts` allows.
        found.text.resize(H5Tget_size(type));
        hdf5::check(H5Aread(attribute, type, found.text.data()));
        found.text.resize(std::min(found.text.find('\0'), found.text.size()));
    } else {
        found.text = join_each(hdf5::read_texts(object, name), " ");
    }
    return found;
}

bool is_scale(hid_t dataset) {
    return hdf5::read_text(dataset, "CLASS") == "DIMENSION_SCALE";
}

/// NetCDF-4 stores a dimension that has no coordinates as a scale of zeros, and MATLAB stores text, objects and the
/// shapes of empty arrays as integers.
NumberType type_of_values(hid_t dataset) {
    auto const matlab_class = hdf5::read_text(dataset, "MATLAB_class");
    if (hdf5::read_text(dataset, "NAME").starts_with("This is a netCDF dimension but not") || matlab_class == "char" ||
        has_attribute(dataset, "MATLAB_empty") || has_attribute(dataset, "MATLAB_object_decode"))
        return {};
    return hdf5_number_type(Id(H5Dget_type(dataset)));
}

/// Returns the first scale that is attached to each dimension, or 0 if it has none.
std::vector<hobj_ref_t> scales_of(hid_t dataset, std::size_t ndims) {
    std::vector<hobj_ref_t> scales(ndims);
    if (!has_attribute(dataset, "DIMENSION_LIST"))
        return scales;
    Id const attribute(H5Aopen(dataset, "DIMENSION_LIST", H5P_DEFAULT));
    Id const space(H5Aget_space(attribute));
    Id const type(H5Tvlen_create(H5T_STD_REF_OBJ));
    std::vector<hvl_t> lists(ndims);
    if (H5Sget_simple_extent_npoints(space) != std::ssize(lists) || H5Aread(attribute, type, lists.data()) < 0)
        return scales;
    for (std::size_t i = 0; i < ndims; ++i)
        scales[i] = lists[i].len > 0 ? *static_cast<hobj_ref_t*>(lists[i].p) : 0;
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, lists.data());
    return scales;
}

Id open_scale(hid_t dataset, hobj_ref_t scale) {
    return Id(H5Rdereference2(dataset, H5P_DEFAULT, H5R_OBJECT, &scale));
}

std::string hdf5_path_of(hid_t object) {
    char name[1024] = {};
    H5Iget_name(object, name, sizeof name);
    return name[0] == '/' ? name + 1 : name;
}

/// The result is the same for all links to an object.
std::pair<std::string, hobj_ref_t> identity_of(hid_t object) {
    hobj_ref_t address = 0;
    hdf5::check(H5Rcreate(&address, object, ".", H5R_OBJECT, -1));
    return {file_name_of(object), address};
}

class Hdf5Variable final : public Variable {
public:
    Hdf5Variable(std::string const& file, std::string const& name, Id dataset)
        : file_(H5Iget_file_id(dataset)), is_netcdf_(has_attribute(file_, "_NCProperties")),
          address_(identity_of(dataset).second), stored_(hdf5::shape_of(dataset)),
          dataset_(std::make_unique<Id>(std::move(dataset))) {
        file_name = file;
        path = name;
        type = type_of_values(id());
        describe_dimensions();
        find_default_fill();
    }

    Attribute attribute(char const* name) const override { return hdf5_attribute(id(), name); }

    std::unique_ptr<Variable> coordinate(std::size_t dimension) const override {
        if (scales_[dimension] == 0)
            return nullptr;
        auto scale = open_scale(file_, scales_[dimension]);
        if (hdf5::shape_of(scale) != std::vector{dimensions[dimension].size})
            return nullptr;
        auto const name = hdf5_path_of(scale);
        return std::make_unique<Hdf5Variable>(file_name, name, std::move(scale));
    }

    void prepare(Hyperslab const& used, Index chunks, Warnings& warnings) override {
        check_filters();
        check_sources(used, warnings);
        Id const access(H5Pcreate(H5P_DATASET_ACCESS));
        // A virtual dataset passes the cache size on to its sources, whose chunks are unknown here.
        auto const bytes = is_stored_elsewhere(id()) ? std::size_t{8} << 20U : cache_bytes(chunks);
        hdf5::check(H5Pset_chunk_cache(access, chunk_cache_slots, bytes, chunk_cache_preemption));
        dataset_.reset(); // An open dataset would keep its old cache.
        dataset_ = std::make_unique<Id>(H5Rdereference2(file_, access, H5R_OBJECT, &address_));
    }

    void read(Hyperslab const& hyperslab, double* values) const override {
        // If a dataset has no fill value, HDF5 leaves the memory untouched where no chunk was written. h5py shows zeros
        // there.
        std::fill_n(values, hyperslab.size(), is_netcdf_ ? NAN : 0);
        std::vector<hsize_t> count(stored_.size());
        for (std::size_t i = 0; i < stored_.size(); ++i)
            count[i] = static_cast<hsize_t>(std::clamp<Index>(stored_[i] - hyperslab.start[i], 0, hyperslab.count[i]));
        if (std::ranges::count(count, 0) > 0)
            return;
        hdf5::Selection const block(id(), {hyperslab.start.begin(), hyperslab.start.end()}, count);
        auto const in_memory = hdf5::space_of({hyperslab.count.begin(), hyperslab.count.end()});
        if (std::vector<hsize_t> const corner(count.size()); !count.empty())
            hdf5::check(H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, corner.data(), nullptr, count.data(), nullptr));
        hdf5::check(H5Dread(id(), H5T_NATIVE_DOUBLE, in_memory, block.in_file, H5P_DEFAULT, values));
    }

private:
    hid_t id() const { return *dataset_; }

    void describe_dimensions() {
        auto const ndims = stored_.size();
        auto const labels = hdf5::read_texts(id(), "DIMENSION_LABELS");
        scales_ = ndims == 1 && is_scale(id()) ? std::vector{address_} : scales_of(id(), ndims);
        hsize_t chunks[H5S_MAX_RANK] = {};
        Id const storage(H5Dget_create_plist(id()));
        is_chunked = H5Pget_layout(storage) == H5D_CHUNKED;
        is_filtered = H5Pget_nfilters(storage) > 0;
        if (is_chunked)
            hdf5::check(H5Pget_chunk(storage, H5S_MAX_RANK, chunks));
        for (std::size_t i = 0; i < ndims; ++i) {
            auto& dimension = dimensions.emplace_back(Dimension{stored_[i], labels.size() == ndims ? labels[i] : "",
                                                                greater(static_cast<Index>(chunks[i]), 1)});
            if (scales_[i] == 0)
                continue;
            auto const scale = open_scale(file_, scales_[i]);
            if (dimension.name.empty())
                dimension.name = last_name(scales_[i] == address_ ? path : hdf5_path_of(scale));
            // A NetCDF variable spans all of an unlimited dimension, though its last records may be unwritten.
            if (auto const length = hdf5::shape_of(scale); is_netcdf_ && length.size() == 1)
                dimension.size = greater(dimension.size, length[0]);
        }
    }

    double fill_value() const {
        double fill = 0;
        return H5Pget_fill_value(Id(H5Dget_create_plist(id())), H5T_NATIVE_DOUBLE, &fill) >= 0 ? fill : 0;
    }

    /// Early NetCDF-4 files have no mark of their format. They show by their scales, and by an extreme fill value.
    void find_default_fill() {
        if (is_netcdf_) {
            // Integer data may need the default fill value, so it marks missing values only if the writer filled with
            // it.
            if (!type.is_integer() || netcdf_default_fill(type) == fill_value())
                default_fill = netcdf_default_fill(type);
        } else if (type.is_number() && has_attribute(id(), "DIMENSION_LIST") &&
                   std::isgreaterequal(std::abs(fill_value()), 32767)) {
            default_fill = fill_value();
        }
    }

    void check_filters() const {
        Id const storage(H5Dget_create_plist(id()));
        for (int i = 0; i < hdf5::check(H5Pget_nfilters(storage)); ++i) {
            char name[64] = {};
            auto const filter = hdf5::check(H5Pget_filter2(storage, static_cast<unsigned>(i), nullptr, nullptr, nullptr,
                                                           sizeof name - 1, name, nullptr));
            if (H5Zfilter_avail(filter) <= 0)
                refuse({"is compressed with ", excerpt(name), " (filter ", filter,
                        "), which this HDF5 lacks; save it with gzip, or set HDF5_PLUGIN_PATH"});
        }
    }

    /// A missing source is only a warning if its values become NaN.
    void check_sources(Hyperslab const& used, Warnings& warnings) const {
        auto const missing = missing_source(id(), used);
        if (missing.empty())
            return;
        bool const is_virtual = H5Pget_layout(Id(H5Dget_create_plist(id()))) == H5D_VIRTUAL;
        if (!is_virtual || !missing.ends_with("is missing") ||
            !(std::isnan(fill_value()) || attribute("_FillValue").numbers == std::vector{fill_value()}))
            refuse({"takes values from ", missing, "; restore that source"});
        warnings.push_back(join({description(), " takes values from ", missing, ", so they are NaN"}));
    }

    Id file_; ///< This file holds the dataset. An external link may have led to it.
    bool is_netcdf_;
    hobj_ref_t address_;
    std::vector<Index> stored_; ///< The dataset has this shape, which may be shorter than its dimensions.
    std::unique_ptr<Id> dataset_;
    std::vector<hobj_ref_t> scales_;
};

class Hdf5File final : public ArrayFile {
public:
    explicit Hdf5File(std::string const& path)
        : path_(path), lock_(path, hdf5::Lock::Use::reading), file_(hdf5::open_to_read(path)) {}

    std::vector<Entry> list(std::string const& wanted) const override {
        std::vector<Entry> entries;
        std::map<std::pair<std::string, hobj_ref_t>, std::size_t> known;
        for (auto const& [path, is_hard] : links()) {
            if ((!is_hard && last_name(path) != wanted) || is_part_of_matlab_value(path))
                continue;
            auto const dataset = open_dataset(path);
            if (!dataset || !type_of_values(*dataset).is_number())
                continue;
            auto const [place, is_new] = known.emplace(identity_of(*dataset), entries.size());
            if (is_new)
                entries.push_back({{}, is_scale(*dataset)});
            auto name = path;
            if (auto const mark = name.find(not_coordinate_mark); mark != std::string::npos)
                name.erase(mark, not_coordinate_mark.size());
            entries[place->second].paths.push_back(name);
        }
        return entries;
    }

    std::unique_ptr<Variable> open(std::string const& path) const override {
        for (auto const& name : {join({group_of(path), "/", not_coordinate_mark, last_name(path)}), path})
            if (auto dataset = open_dataset(name))
                return std::make_unique<Hdf5Variable>(path_, path, std::move(*dataset));
        return nullptr;
    }

    Attribute group_attribute(std::string const& group, char const* name) const override {
        return hdf5_attribute(Id(H5Oopen(file_, ("/" + group).c_str(), H5P_DEFAULT)), name);
    }

    bool suits_libnetcdf() const {
        if (!has_attribute(file_, "_NCProperties"))
            return false;
        std::set seen{identity_of(file_)};
        return std::ranges::all_of(links(), [&](auto const& link) {
            if (!link.second)
                return false;
            Id const object(H5Oopen(file_, link.first.c_str(), H5P_DEFAULT));
            return seen.insert(identity_of(object)).second &&
                   (H5Iget_type(object) != H5I_DATASET || is_plain_netcdf_variable(object));
        });
    }

private:
    using Links = std::vector<std::pair<std::string, bool>>; ///< Each has a path, and may be a hard link.

    Links links() const {
        Links all;
        auto const note = [](hid_t /*group*/, char const* name, H5L_info_t const* link, void* found) {
            static_cast<Links*>(found)->emplace_back(name, link->type == H5L_TYPE_HARD);
            return herr_t{0};
        };
        hdf5::check(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, note, &all));
        return all;
    }

    /// Throws if the path is a link that leads nowhere.
    std::optional<Id> open_dataset(std::string const& path) const {
        H5L_info_t link{};
        if (path.empty() || H5Lget_info(file_, path.c_str(), &link, H5P_DEFAULT) < 0)
            return {};
        hid_t const opened = H5Oopen(file_, path.c_str(), H5P_DEFAULT);
        if (opened < 0 && link.type != H5L_TYPE_HARD)
            cannot_read(path_, {"its link ", excerpt(path), " leads to a file or dataset that is missing; restore it"});
        Id object(opened);
        return H5Iget_type(object) == H5I_DATASET ? std::optional(std::move(object)) : std::nullopt;
    }

    /// MATLAB keeps the contents of cells and objects in groups of its own, and a sparse matrix as three vectors.
    bool is_part_of_matlab_value(std::string const& path) const {
        return path.starts_with("#refs#/") || path.starts_with("#subsystem#/") ||
               !group_attribute(group_of(path), "MATLAB_sparse").numbers.empty();
    }

    /// Returns whether the dataset lies in this file, has NetCDF's dimensions, and reads as its fill value where it is
    /// unwritten. If a dimension other than the first is unlimited, libnetcdf 4.9 puts the fill values in the wrong
    /// places.
    static bool is_plain_netcdf_variable(hid_t dataset) {
        H5D_fill_time_t fill_time{};
        hdf5::check(H5Pget_fill_time(Id(H5Dget_create_plist(dataset)), &fill_time));
        if (is_stored_elsewhere(dataset) || (fill_time == H5D_FILL_TIME_NEVER && type_of_values(dataset).is_number()))
            return false;
        hsize_t limits[H5S_MAX_RANK] = {};
        int const ndims = hdf5::check(H5Sget_simple_extent_dims(Id(H5Dget_space(dataset)), nullptr, limits));
        return std::count(limits + 1, std::end(limits), H5S_UNLIMITED) == 0 &&
               (is_scale(dataset) || std::ranges::count(scales_of(dataset, static_cast<std::size_t>(ndims)), 0) == 0);
    }

    std::string path_;
    hdf5::Lock lock_;
    Id file_;
};

} // namespace

std::unique_ptr<ArrayFile> open_hdf5(std::string const& path) {
    return std::make_unique<Hdf5File>(path);
}

bool suits_libnetcdf(std::string const& path) {
    return Hdf5File(path).suits_libnetcdf();
}

} // namespace suri::detail::input
