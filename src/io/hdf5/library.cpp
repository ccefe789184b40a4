#include "library.hpp"

#include <cstdlib>
#include <cstring>

#include <fcntl.h>

namespace suri::detail {
namespace hdf5 {
namespace {

std::recursive_mutex library_mutex;
Lock const* innermost_lock = nullptr;

/// HDF5's error stack is walked from the cause up to the call, so the cause has depth 0.
herr_t keep_cause(unsigned depth, H5E_error2_t const* error, void* cause) {
    if (depth == 0 && error->desc != nullptr)
        *static_cast<std::string*>(cause) = error->desc;
    return 0;
}

/// Extracts the reason from a message of HDF5's file driver, which also lists all arguments of the system call.
std::string without_details(std::string const& cause) {
    constexpr std::string_view mark = "error message = '";
    auto const at = cause.find(mark);
    if (at == std::string::npos)
        return cause.substr(0, cause.find('\n'));
    auto const reason = cause.substr(at + mark.size());
    return reason.substr(0, reason.find('\''));
}

} // namespace

Lock::Lock(std::string const& path, Use use)
    : lock_(library_mutex), path_(path), use_(use), outer_(std::exchange(innermost_lock, this)) {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Lock::~Lock() {
    H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
    innermost_lock = outer_;
}

void Lock::report_failure() {
    // A damaged file may leave objects that HDF5 cannot close, and it would list them all at exit.
    [[maybe_unused]] static int const once = std::atexit([] { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); });
    std::string cause = "an unknown failure";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_cause, &cause);
    auto const& path = innermost_lock->path_;
    if (innermost_lock->use_ == Use::writing)
        cannot_write(path, {without_details(cause)});
    if (cause.find("truncated") != std::string::npos)
        cannot_read(path, {"it is truncated (HDF5: ", without_details(cause), ")"});
    if (cause.find("version") != std::string::npos)
        cannot_read(path, {"it is damaged, or needs a later HDF5 than this build's ", H5_VERS_MAJOR, ".", H5_VERS_MINOR,
                           " (", without_details(cause), "); in h5py, save it with the default libver"});
    cannot_read(path, {"it is damaged (HDF5: ", without_details(cause), ")"});
}

Id file_access() {
    Id list(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_file_locking(list, false, true));
    return list;
}

Id open_to_read(std::string const& path) {
    return Id(H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access()));
}

bool has_path(hid_t file, std::string const& path) {
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        if (check(H5Lexists(file, path.substr(0, end).c_str(), H5P_DEFAULT)) == 0)
            return false;
    }
    return true;
}

hid_t type_of(ElementType type) {
    hid_t const types[] = {H5T_IEEE_F64LE, H5T_IEEE_F32LE, H5T_STD_I32LE, H5T_STD_U8LE};
    return types[static_cast<int>(type)];
}

std::vector<Index> shape_of(hid_t dataset) {
    hsize_t sizes[H5S_MAX_RANK] = {};
    Id const space(H5Dget_space(dataset));
    if (H5Sget_simple_extent_type(space) == H5S_NULL)
        return {0};
    std::vector<Index> shape(static_cast<std::size_t>(check(H5Sget_simple_extent_dims(space, sizes, nullptr))));
    for (std::size_t i = 0; i < shape.size(); ++i)
        shape[i] = static_cast<Index>(std::min<hsize_t>(sizes[i], INT64_MAX));
    return shape;
}

std::vector<hsize_t> slowest_first(Vec<3> const& v, int ndims) {
    std::vector<hsize_t> values(static_cast<std::size_t>(ndims));
    for (auto& value : values)
        value = static_cast<hsize_t>(v[--ndims]);
    return values;
}

Id space_of(std::vector<hsize_t> const& shape) {
    return Id(shape.empty() ? H5Screate(H5S_SCALAR)
                            : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

Selection::Selection(hid_t dataset, std::vector<hsize_t> const& start, std::vector<hsize_t> const& count)
    : in_file(H5Dget_space(dataset)), in_memory(space_of(count)) {
    if (!start.empty())
        check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
}

Selection::Selection(hid_t dataset, Box<3> const& box, int ndims)
    : Selection(dataset, slowest_first(box.lo, ndims), slowest_first(box.extents(), ndims)) {
    if (box.empty()) {
        check(H5Sselect_none(in_file));
        check(H5Sselect_none(in_memory));
    }
}

void write_attribute(hid_t object, char const* name, hid_t type, void const* values, std::size_t count) {
    auto const space = space_of(count == 0 ? std::vector<hsize_t>{} : std::vector<hsize_t>{count});
    Id const attribute(check(H5Aexists(object, name)) > 0
                           ? H5Aopen(object, name, H5P_DEFAULT)
                           : H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, type, values));
}

// The string has a fixed length, since the checksum of the object's header does not cover other strings.
void write_attribute(hid_t object, char const* name, std::string_view text) {
    Id const type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, text.size()));
    check(H5Tset_strpad(type, H5T_STR_NULLPAD));
    write_attribute(object, name, type, text.data());
}

bool read_attribute(hid_t object, char const* name, hid_t type, void* values, std::size_t count) {
    if (check(H5Aexists(object, name)) == 0)
        return false;
    Id const attribute(H5Aopen(object, name, H5P_DEFAULT));
    auto const kind = H5Tget_class(Id(H5Aget_type(attribute)));
    if ((kind != H5T_INTEGER && kind != H5T_FLOAT) ||
        H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))) != static_cast<hssize_t>(count))
        return false;
    check(H5Aread(attribute, type, values));
    return true;
}

std::vector<std::string> read_texts(hid_t object, char const* name) {
    constexpr std::size_t most = 32;
    if (check(H5Aexists(object, name)) == 0)
        return {};
    Id const attribute(H5Aopen(object, name, H5P_DEFAULT));
    Id const type(H5Aget_type(attribute));
    Id const space(H5Aget_space(attribute));
    auto const count = static_cast<std::size_t>(H5Sget_simple_extent_npoints(space));
    auto const size = H5Tget_size(type);
    if (H5Tget_class(type) != H5T_STRING || size > 255 || count > most)
        return {};
    std::vector<std::string> texts(count);
    if (H5Tis_variable_str(type) > 0) {
        char* pointers[most] = {};
        check(H5Aread(attribute, type, static_cast<void*>(pointers)));
        for (std::size_t i = 0; i < count; ++i)
            texts[i] = pointers[i] == nullptr ? "" : pointers[i];
        H5Dvlen_reclaim(type, space, H5P_DEFAULT, static_cast<void*>(pointers));
    } else {
        std::string all(count * size, '\0');
        check(H5Aread(attribute, type, all.data()));
        for (std::size_t i = 0; i < count; ++i)
            texts[i].assign(&all[i * size], strnlen(&all[i * size], size));
    }
    return texts;
}

std::string read_text(hid_t object, char const* name) {
    auto const texts = read_texts(object, name);
    return texts.size() == 1 ? texts[0] : "";
}

} // namespace hdf5

void start_hdf5(std::string const& path) {
    hdf5::Lock const lock(path, hdf5::Lock::Use::writing);
    hdf5::check(H5open());
}

bool looks_like_hdf5(std::string const& path) {
    OpenFile const file(path, O_RDONLY | O_NONBLOCK);
    Index const size = file.size();
    for (Index offset = 0; offset < size; offset = greater(2 * offset, 512))
        if (file.read_at(offset, 8) == "\x89HDF\r\n\x1a\n")
            return true;
    return false;
}

} // namespace suri::detail
