// Wraps HDF5's C interface with ownership and exceptions.
#pragma once

#include "store.hpp"

#include <memory>
#include <mutex>
#include <utility>

#include <hdf5.h>

namespace suri::detail::hdf5 {

/// Locks HDF5, which is not thread-safe, for one thread's work on one file, and keeps it from printing errors. The
/// errors that `check` throws meanwhile name that file.
class Lock {
public:
    enum class Use : bool { reading, writing };

    Lock(std::string const& path, Use use);
    ~Lock();

    [[noreturn]] static void report_failure();

private:
    std::unique_lock<std::recursive_mutex> lock_;
    std::string path_;
    Use use_;
    Lock const* outer_;
    H5E_auto2_t printer_ = nullptr;
    void* printer_data_ = nullptr;
};

/// Keeps an object open while its thread waits for other ranks. It holds no lock meanwhile, because another thread may
/// need the lock before those ranks can arrive. Open and use the object under a `Lock`; the destructor takes its own.
template <class Object>
class KeptOpen {
public:
    KeptOpen(std::string const& path, Lock::Use use) : path_(path), use_(use) {}

    ~KeptOpen() {
        auto const held = lock();
        object_.reset();
    }

    Lock lock() const { return {path_, use_}; }
    void open(auto&& handle) { object_ = std::make_unique<Object>(std::forward<decltype(handle)>(handle)); }
    Object const& operator*() const { return *object_; }

private:
    std::unique_ptr<Object> object_;
    std::string path_;
    Lock::Use use_;
};

template <class Result>
Result check(Result result) {
    if (result < 0)
        Lock::report_failure();
    return result;
}

/// Owns an identifier of any kind. It must be destroyed while a `Lock` is held.
class Id {
public:
    explicit Id(hid_t id) : id_(check(id)) {}
    Id(Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    ~Id() {
        if (id_ >= 0)
            H5Idec_ref(id_);
    }

    operator hid_t() const { return id_; }

    /// Closes a file or dataset that was written, and throws if that fails.
    void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

private:
    hid_t id_;
};

/// Turns file locks off. Many cluster file systems lack them, and a temporary file does not need them.
Id file_access();

Id open_to_read(std::string const& path);

/// Returns whether there is a link at this path. Unlike `H5Lexists`, it allows the path's groups to be missing.
bool has_path(hid_t file, std::string const& path);

/// Returns a little-endian type, which is the order of the bytes in memory too.
hid_t type_of(ElementType type);

/// These shapes have the slowest axis first.
std::vector<Index> shape_of(hid_t dataset);
std::vector<hsize_t> slowest_first(Vec<3> const& v, int ndims);
Id space_of(std::vector<hsize_t> const& shape);

/// Selects a block of a dataset, and describes dense memory for it.
struct Selection {
    Selection(hid_t dataset, std::vector<hsize_t> const& start, std::vector<hsize_t> const& count);
    Selection(hid_t dataset, Box<3> const& box, int ndims);

    Id in_file;
    Id in_memory;
};

/// If `count` is 0, the attribute is a single value.
void write_attribute(hid_t object, char const* name, hid_t type, void const* values, std::size_t count = 0);
void write_attribute(hid_t object, char const* name, std::string_view text);

/// Returns false unless the object has the attribute, with exactly `count` numbers.
bool read_attribute(hid_t object, char const* name, hid_t type, void* values, std::size_t count = 1);

/// Returns nothing unless the object has the attribute, and it holds a few short texts.
std::vector<std::string> read_texts(hid_t object, char const* name);

/// Returns an empty text unless the object has the attribute, and it holds one short text.
std::string read_text(hid_t object, char const* name);

/// Gives the root of a frame the variables, dimensions and coordinates that NetCDF-4 readers such as xarray look for.
/// The variables are soft links, so no field is stored twice.
void add_netcdf_view(hid_t file, Contents const& frame);

} // namespace suri::detail::hdf5
