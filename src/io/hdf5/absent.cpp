// These functions stand in for HDF5 in a build that lacks it.
#include "store.hpp"

namespace suri::detail {
namespace {

[[noreturn]] void needs_hdf5(std::string const& path) {
    fail({"\"", path, "\" needs HDF5, which this build of Suri lacks; install it (libhdf5-dev, or for MPI ",
          "libhdf5-openmpi-dev) and build again"});
}

} // namespace

void start_hdf5(std::string const& path) {
    needs_hdf5(path);
}

void write_hdf5(std::string const& path, std::string_view /*format*/, Contents const& /*contents*/, int /*level*/,
                BeforeReplacing const& /*before_replacing*/) {
    needs_hdf5(path);
}

std::unique_ptr<CheckpointFile> open_checkpoint(std::string const& path) {
    needs_hdf5(path);
}

} // namespace suri::detail
