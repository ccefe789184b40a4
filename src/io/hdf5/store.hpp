// All that the rest of suri::io needs of HDF5. Any thread may call it.
#pragma once

#include "../contents.hpp"

#include <memory>

namespace suri::detail {

inline constexpr Index checkpoint_version = 1;
inline constexpr std::string_view checkpoint_format = "suri checkpoint";
inline constexpr std::string_view frame_format = "suri frame";

/// Throws if Suri was built without it. The first call may use MPI, so it must come from the main thread.
void start_hdf5(std::string const& path);

/// The root calls it with the path of the complete draft, just before that replaces the file.
using BeforeReplacing = std::function<void(std::string const& draft)>;

/// Replaces the file. All of the contents' ranks call it.
void write_hdf5(std::string const& path, std::string_view format, Contents const& contents, int compression,
                BeforeReplacing const& before_replacing);

/// One rank's access to a checkpoint. Its errors name the file.
class CheckpointFile {
public:
    struct Entry {
        ElementType type;
        std::string location; ///< of a field
        int rank;
        Vec<3> points;
        std::uint64_t checksum;
    };

    virtual ~CheckpointFile() = default;

    virtual bool has(Dataset::Kind kind, std::string const& name) const = 0;
    /// An attribute of a dataset that it has, or else an empty text.
    virtual std::string text(Dataset::Kind kind, std::string const& name, char const* attribute) const = 0;
    /// Throws if it is not there, or claims more bytes than the file has.
    virtual Entry entry(Dataset::Kind kind, std::string const& name) const = 0;
    virtual void read(Dataset::Kind kind, std::string const& name, Box<3> const& box, std::byte* values) const = 0;

    std::string path;
    std::vector<stencil::Axis> axes;
    Clock clock;
};

/// Throws unless it is a checkpoint of a known version.
std::unique_ptr<CheckpointFile> open_checkpoint(std::string const& path);

/// Whether it begins as an HDF5 file does, or does so after a user's block.
bool looks_like_hdf5(std::string const& path);

} // namespace suri::detail
