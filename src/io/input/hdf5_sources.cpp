#include "hdf5_sources.hpp"

#include <filesystem>
#include <sstream>

namespace suri::detail::input {
namespace {

using hdf5::Id;

/// Calls an HDF5 function twice, first for a text's length and then for the text.
std::string hdf5_text(auto const& get) {
    std::string text(static_cast<std::size_t>(hdf5::check(get(nullptr, 0))), '\0');
    hdf5::check(get(text.data(), text.size() + 1));
    return text;
}

std::string missing_external_storage(hid_t dataset) {
    Id const storage(H5Dget_create_plist(dataset));
    Id const access(H5Dget_access_plist(dataset));
    std::filesystem::path const prefix =
        hdf5_text([&](char* text, std::size_t size) { return H5Pget_efile_prefix(access, text, size); });
    Index left = saturating_mul(Hyperslab{{}, hdf5::shape_of(dataset)}.size(),
                                static_cast<Index>(H5Tget_size(Id(H5Dget_type(dataset)))));
    for (int i = 0; left > 0 && i < hdf5::check(H5Pget_external_count(storage)); ++i) {
        char name[4096] = {};
        off_t offset = 0;
        hsize_t reserved = 0;
        hdf5::check(H5Pget_external(storage, static_cast<unsigned>(i), sizeof name - 1, name, &offset, &reserved));
        auto const bytes = static_cast<Index>(lesser(reserved, static_cast<hsize_t>(left)));
        left -= bytes;
        std::error_code error;
        auto const size = static_cast<Index>(std::filesystem::file_size(prefix / name, error));
        if (error)
            return join({"the file ", excerpt(name), ", which is missing (HDF5 looks in the working folder, or in ",
                         "HDF5_EXTFILE_PREFIX)"});
        if (size - bytes < offset)
            return join({"the file ", excerpt(name), ", which is truncated"});
    }
    return "";
}

/// Lists the places where HDF5 looks for the file of a virtual dataset's source, in HDF5's order.
std::vector<std::filesystem::path> places_of_source(hid_t dataset, std::filesystem::path name) {
    std::filesystem::path const own = file_name_of(dataset);
    if (name == ".")
        return {own};
    std::vector<std::filesystem::path> places;
    if (name.is_absolute())
        places.push_back(std::exchange(name, name.filename()));
    Id const access(H5Dget_access_plist(dataset));
    std::istringstream prefixes(
        hdf5_text([&](char* text, std::size_t size) { return H5Pget_virtual_prefix(access, text, size); }));
    for (std::string prefix; std::getline(prefixes, prefix, ':');)
        places.push_back(prefix / name);
    places.insert(places.end(), {own.parent_path() / name, name, std::filesystem::canonical(own).parent_path() / name});
    return places;
}

/// Turns each "%%" in a source's name into a percent sign. Returns nothing for a pattern with "%b", which stands for
/// any number of sources.
std::optional<std::string> plain_source_name(std::string const& name) {
    std::string plain;
    for (std::size_t i = 0; i < name.size(); ++i) {
        if (name.compare(i, 2, "%b") == 0)
            return {};
        plain += name[i];
        i += name[i] == '%' ? 1 : 0;
    }
    return plain;
}

/// Returns the bounding box of a selection, or nothing if the selection is unlimited.
std::optional<Hyperslab> bounds_of(hid_t space) {
    hsize_t first[H5S_MAX_RANK] = {};
    hsize_t last[H5S_MAX_RANK] = {};
    if (H5Sget_select_bounds(space, first, last) < 0)
        return {};
    Hyperslab bounds;
    for (int i = 0; i < H5Sget_simple_extent_ndims(space); ++i) {
        if (last[i] >= static_cast<hsize_t>(overflow))
            return {};
        bounds.start.push_back(static_cast<Index>(first[i]));
        bounds.count.push_back(static_cast<Index>(last[i] + 1 - first[i]));
    }
    return bounds;
}

bool hyperslabs_overlap(Hyperslab const& a, Hyperslab const& b) {
    for (std::size_t i = 0; i < lesser(a.start.size(), b.start.size()); ++i)
        if (a.start[i] >= b.start[i] + b.count[i] || b.start[i] >= a.start[i] + a.count[i])
            return false;
    return true;
}

/// Returns whether a source of this shape has all the values that a mapping takes from it.
bool fills_mapping(std::vector<Index> const& shape, hid_t taken, hid_t target) {
    if (H5Sget_select_type(taken) == H5S_SEL_ALL)
        return Hyperslab{{}, shape}.size() >= H5Sget_select_npoints(target);
    auto const bounds = bounds_of(taken);
    for (std::size_t i = 0; bounds && i < bounds->start.size(); ++i)
        if (i >= shape.size() || bounds->start[i] + bounds->count[i] > shape[i])
            return false;
    return true;
}

std::string missing_at_depth(hid_t dataset, Hyperslab const& used, int depth);

std::string missing_from_mapping(hid_t dataset, hid_t storage, std::size_t i, hid_t target, int depth) {
    auto const file_name = plain_source_name(
        hdf5_text([&](char* text, std::size_t size) { return H5Pget_virtual_filename(storage, i, text, size); }));
    auto const name = plain_source_name(
        hdf5_text([&](char* text, std::size_t size) { return H5Pget_virtual_dsetname(storage, i, text, size); }));
    if (!file_name || !name)
        return "";
    auto const source = join({"the dataset ", excerpt(*name), " of ", excerpt(*file_name)});
    for (auto const& place : places_of_source(dataset, *file_name)) {
        if (std::error_code ignored; !std::filesystem::is_regular_file(place, ignored))
            continue;
        // These are the properties with which HDF5 opens a source, so what fails there fails here.
        Id const access(H5Fget_access_plist(Id(H5Iget_file_id(dataset))));
        hid_t const opened =
            *file_name == "." ? H5Iget_file_id(dataset) : H5Fopen(place.c_str(), H5F_ACC_RDONLY, access);
        if (opened < 0)
            return source + ", which is damaged, or locked by a program that writes it";
        Id const file(opened);
        hid_t const found = H5Dopen2(file, name->c_str(), H5P_DEFAULT);
        if (found < 0)
            break;
        Id const values(found);
        auto const shape = hdf5::shape_of(values);
        Id const taken(H5Pget_virtual_srcspace(storage, i));
        if (!fills_mapping(shape, taken, target))
            return source + ", which is too small";
        auto const bounds = H5Sget_select_type(taken) == H5S_SEL_ALL ? std::nullopt : bounds_of(taken);
        return missing_at_depth(values, bounds.value_or(Hyperslab{}), depth + 1);
    }
    return source + ", which is missing";
}

std::string missing_at_depth(hid_t dataset, Hyperslab const& used, int depth) {
    constexpr int deepest = 16;
    Id const storage(H5Dget_create_plist(dataset));
    if (H5Pget_layout(storage) != H5D_VIRTUAL)
        return missing_external_storage(dataset);
    if (depth == deepest)
        return "virtual datasets that form a circle";
    std::size_t mappings = 0;
    hdf5::check(H5Pget_virtual_count(storage, &mappings));
    for (std::size_t i = 0; i < mappings; ++i) {
        Id const target(H5Pget_virtual_vspace(storage, i));
        if (auto const bounds = bounds_of(target); bounds && !hyperslabs_overlap(*bounds, used))
            continue;
        if (auto missing = missing_from_mapping(dataset, storage, i, target, depth); !missing.empty())
            return missing;
    }
    return "";
}

} // namespace

std::string file_name_of(hid_t object) {
    return hdf5_text([&](char* text, std::size_t size) { return H5Fget_name(object, text, size); });
}

bool is_stored_elsewhere(hid_t dataset) {
    Id const storage(H5Dget_create_plist(dataset));
    return H5Pget_layout(storage) == H5D_VIRTUAL || H5Pget_external_count(storage) > 0;
}

std::string missing_source(hid_t dataset, Hyperslab const& used) {
    return missing_at_depth(dataset, used, 0);
}

} // namespace suri::detail::input
