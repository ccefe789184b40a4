// Arrays in other programs' HDF5 files. A NetCDF-4 file is one, whose dimensions are datasets that others refer to.
#include "../hdf5/library.hpp"
#include "array_file.hpp"

#include <algorithm>
#include <cmath>

namespace suri::detail {
namespace hdf5 {
namespace {

std::string_view last_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

/// h5py's booleans are an enumeration.
bool holds_numbers(hid_t dataset) {
    auto const kind = H5Tget_class(Id(H5Dget_type(dataset)));
    return kind == H5T_FLOAT || kind == H5T_INTEGER || kind == H5T_ENUM;
}

/// Its cache keeps large compressed chunks from being unpacked again for each piece.
Id open_cached(hid_t file, std::string const& name) {
    Id const access(H5Pcreate(H5P_DATASET_ACCESS));
    check(H5Pset_chunk_cache(access, 12421, std::size_t{128} << 20U, 1));
    return Id(H5Dopen2(file, name.c_str(), access));
}

class ForeignArray final : public ArrayFile {
public:
    ForeignArray(std::string const& path, std::string const& name)
        : path_(path), lock_(path, Lock::Use::reading), file_(open_to_read(path)), dataset_(open_cached(file_, name)) {
        description = join({"dataset ", excerpt(name)});
        if (!holds_numbers(dataset_))
            cannot_read(path, {"its ", description, " holds no real numbers; save float32, float64 or integers"});
        for (Index const size : shape_of(dataset_))
            dimensions.push_back({size});
        label_dimensions();
        name_dimensions();
        read_attribute(dataset_, "scale_factor", H5T_NATIVE_DOUBLE, &scale_);
        read_attribute(dataset_, "add_offset", H5T_NATIVE_DOUBLE, &offset_);
        find_missing_values();
        if (Id const type(H5Dget_type(dataset_));
            read_text(dataset_, "_Unsigned") == "true" && H5Tget_class(type) == H5T_INTEGER)
            wrap_ = std::ldexp(1, 8 * static_cast<int>(H5Tget_size(type)));
    }

    void read(std::vector<Index> const& start, std::vector<Index> const& count, double* values) const override {
        check_filters();
        Selection const block(dataset_, {start.begin(), start.end()}, {count.begin(), count.end()});
        check(H5Dread(dataset_, H5T_NATIVE_DOUBLE, block.in_memory, block.in_file, H5P_DEFAULT, values));
        bool const is_packed = scale_ != 1 || offset_ != 0;
        std::for_each_n(values, H5Sget_simple_extent_npoints(block.in_memory), [&](double& value) {
            bool const is_missing = std::ranges::find(missing_, value) != missing_.end();
            value = value < 0 ? value + wrap_ : value;
            value = is_missing ? NAN : is_packed ? value * scale_ + offset_ : value;
        });
    }

private:
    void check_filters() const {
        Id const storage(H5Dget_create_plist(dataset_));
        for (int i = 0; i < check(H5Pget_nfilters(storage)); ++i) {
            char name[64] = {};
            auto const filter = check(H5Pget_filter2(storage, static_cast<unsigned>(i), nullptr, nullptr, nullptr,
                                                     sizeof name - 1, name, nullptr));
            if (H5Zfilter_avail(filter) <= 0)
                cannot_read(path_, {"its ", description, " is compressed with ", excerpt(name), " (filter ", filter,
                                    "), which this HDF5 lacks; save it with gzip, or set HDF5_PLUGIN_PATH"});
        }
    }

    void find_missing_values() {
        for (char const* name : {"_FillValue", "missing_value"}) {
            double values[8] = {};
            for (std::size_t count = 1; count <= std::size(values); ++count)
                if (read_attribute(dataset_, name, H5T_NATIVE_DOUBLE, values, count))
                    missing_.insert(missing_.end(), values, values + count);
        }
        // With no _FillValue, NetCDF masks with a default that lies at the end of the type's range.
        double fill = 0;
        if (check(H5Aexists(dataset_, "_FillValue")) == 0 && check(H5Aexists(dataset_, "DIMENSION_LIST")) > 0 &&
            H5Pget_fill_value(Id(H5Dget_create_plist(dataset_)), H5T_NATIVE_DOUBLE, &fill) >= 0 &&
            std::abs(fill) >= 32767)
            missing_.push_back(fill);
    }

    void label_dimensions() {
        if (auto const labels = read_texts(dataset_, "DIMENSION_LABELS"); labels.size() == dimensions.size())
            for (std::size_t i = 0; i < labels.size(); ++i)
                dimensions[i].name = labels[i];
    }

    void name_dimensions() {
        if (check(H5Aexists(dataset_, "DIMENSION_LIST")) == 0)
            return;
        Id const attribute(H5Aopen(dataset_, "DIMENSION_LIST", H5P_DEFAULT));
        Id const space(H5Aget_space(attribute));
        Id const type(H5Tvlen_create(H5T_STD_REF_OBJ));
        std::vector<hvl_t> lists(dimensions.size());
        if (H5Sget_simple_extent_npoints(space) != std::ssize(lists) || H5Aread(attribute, type, lists.data()) < 0)
            return;
        std::vector<hobj_ref_t> scales(lists.size());
        for (std::size_t i = 0; i < lists.size(); ++i)
            scales[i] = lists[i].len > 0 ? *static_cast<hobj_ref_t*>(lists[i].p) : 0;
        H5Dvlen_reclaim(type, space, H5P_DEFAULT, lists.data());
        for (std::size_t i = 0; i < scales.size(); ++i)
            if (scales[i] != 0)
                describe(Id(H5Rdereference2(file_, H5P_DEFAULT, H5R_OBJECT, &scales[i])), dimensions[i]);
    }

    static void describe(hid_t scale, Dimension& dimension) {
        char name[256] = {};
        H5Iget_name(scale, name, sizeof name);
        if (auto const axis = read_text(scale, "axis"); !axis.empty() || dimension.name.empty())
            dimension.name = axis.empty() ? last_name(name) : axis;
        if (dimension.size < 2 || !holds_numbers(scale) || shape_of(scale) != std::vector{dimension.size})
            return;
        double first[2] = {};
        Selection const block(scale, std::vector<hsize_t>{0}, std::vector<hsize_t>{2});
        check(H5Dread(scale, H5T_NATIVE_DOUBLE, block.in_memory, block.in_file, H5P_DEFAULT, first));
        dimension.descends = first[1] < first[0];
    }

    std::string path_;
    Lock lock_;
    Id file_;
    Id dataset_;
    double scale_ = 1;
    double offset_ = 0;
    double wrap_ = 0; ///< what turns a negative integer into the unsigned one that is meant
    std::vector<double> missing_;
};

bool is_dataset(hid_t file, std::string const& name) {
    auto const object = H5Oopen(file, name.c_str(), H5P_DEFAULT);
    return object >= 0 && H5Iget_type(Id(object)) == H5I_DATASET;
}

/// Those of numbers, without the coordinates. A link is only another name for one, so it counts only if it is `wanted`.
std::vector<std::string> list_arrays(hid_t file, std::string const& wanted) {
    using Links = std::vector<std::pair<std::string, bool>>;
    Links links;
    auto const note = [](hid_t /*group*/, char const* name, H5L_info_t const* link, void* all) {
        static_cast<Links*>(all)->emplace_back(name, link->type == H5L_TYPE_HARD);
        return herr_t{0};
    };
    check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &links));
    std::vector<std::string> names;
    for (auto const& [name, is_hard] : links) {
        if (!is_hard && last_name(name) != wanted)
            continue;
        if (Id const object(H5Oopen(file, name.c_str(), H5P_DEFAULT)); H5Iget_type(object) == H5I_DATASET &&
                                                                       holds_numbers(object) &&
                                                                       read_text(object, "CLASS") != "DIMENSION_SCALE")
            names.push_back(name);
    }
    return names;
}

std::string list_with_shapes(std::string const& path, std::vector<std::string> const& names) {
    constexpr std::size_t most = 12;
    std::string text = names.empty() ? "no array of numbers" : "";
    for (std::size_t i = 0; i < std::min(names.size(), most); ++i)
        text += join({i > 0 ? ", " : "", excerpt(names[i]), " ", shape_text(ForeignArray(path, names[i]).dimensions)});
    return names.size() > most ? text + " and more" : text;
}

} // namespace
} // namespace hdf5

std::unique_ptr<ArrayFile> open_hdf5_array(std::string const& path, std::string const& dataset, std::string const& name,
                                           std::string const& need, std::function<bool(ArrayFile const&)> const& fits) {
    using namespace hdf5;
    auto const choose = [&] {
        Lock const lock(path, Lock::Use::reading);
        auto const file = open_to_read(path);
        if (!dataset.empty() && is_dataset(file, dataset))
            return dataset;
        auto const all = list_arrays(file, name);
        if (!dataset.empty())
            cannot_read(path, {"it has no dataset ", excerpt(dataset), "; it has ", list_with_shapes(path, all)});
        auto found = all;
        std::erase_if(found,
                      [&](auto const& it) { return last_name(it) != name && last_name(it) != escaped_name(name); });
        found = found.empty() ? all : found;
        if (found.size() > 1)
            std::erase_if(found, [&](auto const& it) { return !fits(ForeignArray(path, it)); });
        if (found.size() > 1)
            cannot_read(path,
                        {"several datasets could be \"", name, "\"; name one of ", list_with_shapes(path, found)});
        if (found.empty())
            cannot_read(path, {need, ", but the file has ", list_with_shapes(path, all)});
        return found[0];
    };
    return std::make_unique<ForeignArray>(path, choose());
}

} // namespace suri::detail
