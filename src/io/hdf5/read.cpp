// Reads checkpoints.
#include "library.hpp"

#include <cmath>

#include <fcntl.h>

namespace suri::detail {
namespace hdf5 {
namespace {

class OpenCheckpoint final : public CheckpointFile {
public:
    explicit OpenCheckpoint(std::string const& given)
        : size_(OpenFile(given, O_RDONLY | O_NONBLOCK).size()), file_(given, Lock::Use::reading) {
        auto const lock = file_.lock();
        file_.open(open_to_read(given));
        path = given;
        check_format();
        read_grid();
        need(*file_, "time", H5T_NATIVE_DOUBLE, &clock.time);
        need(*file_, "step", H5T_NATIVE_INT64, &clock.step);
        need(*file_, "loop_steps", H5T_NATIVE_INT64, &clock.loop_steps);
        read_attribute(*file_, "time_residue", H5T_NATIVE_DOUBLE, &clock.residue);
        if (!std::isfinite(clock.time + clock.residue) || clock.step < 0 || clock.loop_steps < -1 ||
            greater(clock.step, clock.loop_steps) > overflow / 2)
            cannot_read(path, {"it is damaged: it claims time ", clock.time, " at step ", clock.step, " and loop step ",
                               clock.loop_steps});
    }

    bool has(Dataset::Kind kind, std::string const& name) const override {
        auto const lock = file_.lock();
        return has_path(*file_, path_in_file(kind, name));
    }

    std::string text(Dataset::Kind kind, std::string const& name, char const* attribute) const override {
        auto const lock = file_.lock();
        return read_text(open(kind, name), attribute);
    }

    Entry entry(Dataset::Kind kind, std::string const& name) const override {
        auto const lock = file_.lock();
        constexpr char const* kinds[] = {"field", "scalar", "traces of", "coordinates", "positions of"};
        auto const what = join({kinds[static_cast<int>(kind)], " \"", name, "\""});
        if (!has(kind, name))
            cannot_read(path, {"it has no ", what});
        auto const dataset = open(kind, name);
        auto const shape = shape_of(dataset);
        Entry found{element_type_of(dataset, what), read_text(dataset, "location"), static_cast<int>(shape.size()),
                    Vec<3>::all(1), 0};
        if (found.ndims > 3)
            cannot_read(path, {"it is damaged: its ", what, " has ", found.ndims, " axes"});
        for (int axis = 0; axis < found.ndims; ++axis)
            found.points[axis] = shape[static_cast<std::size_t>(found.ndims - 1 - axis)];
        // Another tool may have compressed the dataset. Deflate shrinks data by a factor of 1032 at most.
        bool const filtered = check(H5Pget_nfilters(Id(H5Dget_create_plist(dataset)))) > 0;
        if (saturating_product(found.points) > size_ * (filtered ? 1032 : 1) / bytes_of(found.type))
            cannot_read(path, {"it is damaged: its ", what, " claims ", AnyVec(with_rank<4>(found.points), found.ndims),
                               " points, which its ", size_, " bytes cannot hold"});
        need(dataset, "checksum", H5T_NATIVE_UINT64, &found.checksum);
        return found;
    }

    void read(Dataset::Kind kind, std::string const& name, Box<3> const& box, std::byte* values) const override {
        auto const lock = file_.lock();
        auto const dataset = open(kind, name);
        Selection const block(dataset, box, static_cast<int>(shape_of(dataset).size()));
        check(H5Dread(dataset, type_of(element_type_of(dataset, name)), block.in_memory, block.in_file, H5P_DEFAULT,
                      values));
    }

private:
    Id open(Dataset::Kind kind, std::string const& name) const {
        return Id(H5Dopen2(*file_, path_in_file(kind, name).c_str(), H5P_DEFAULT));
    }

    void need(hid_t object, char const* name, hid_t type, void* values, std::size_t count = 1) const {
        if (!read_attribute(object, name, type, values, count))
            cannot_read(path, {"it is damaged: an attribute \"", name, "\" is missing or malformed"});
    }

    ElementType element_type_of(hid_t dataset, std::string const& what) const {
        for (auto const type : {ElementType::float64, ElementType::float32, ElementType::int32, ElementType::uint8})
            if (check(H5Tequal(Id(H5Dget_type(dataset)), type_of(type))) > 0)
                return type;
        cannot_read(path, {"it is damaged: its ", what, " has a type that no field has"});
    }

    void check_format() const {
        if (auto const format = read_text(*file_, "format"); format != checkpoint_format)
            cannot_read(path, {"it is ", format == frame_format ? "a frame" : "an HDF5 file",
                               ", but not a checkpoint of Suri's; read_array can read its datasets"});
        Index version = 0;
        need(*file_, "version", H5T_NATIVE_INT64, &version);
        if (version > checkpoint_version)
            cannot_read(path, {"it has format version ", version, ", which is newer than this Suri's ",
                               checkpoint_version, "; use a later release"});
        if (version < 1)
            cannot_read(path, {"it is damaged: it claims format version ", version});
    }

    void read_grid() {
        Index cells[3] = {};
        Index periodic[3] = {};
        double length[3] = {};
        double origin[3] = {};
        std::size_t ndims = 3;
        while (ndims > 1 && !read_attribute(*file_, "cells", H5T_NATIVE_INT64, cells, ndims))
            --ndims;
        need(*file_, "cells", H5T_NATIVE_INT64, cells, ndims);
        need(*file_, "periodic", H5T_NATIVE_INT64, periodic, ndims);
        need(*file_, "length", H5T_NATIVE_DOUBLE, length, ndims);
        need(*file_, "origin", H5T_NATIVE_DOUBLE, origin, ndims);
        for (std::size_t a = 0; a < ndims; ++a)
            axes.push_back({.cells = cells[a], .length = length[a], .origin = origin[a], .periodic = periodic[a] != 0});
    }

    Index size_;
    KeptOpen<Id> file_;
};

} // namespace
} // namespace hdf5

std::unique_ptr<CheckpointFile> open_checkpoint(std::string const& path) {
    if (!looks_like_hdf5(path))
        cannot_read(path, {OpenFile(path, O_RDONLY).size() == 0 ? "it is empty" : "it is no HDF5 file",
                           ", so it is not a checkpoint of Suri's"});
    return std::make_unique<hdf5::OpenCheckpoint>(path);
}

} // namespace suri::detail
