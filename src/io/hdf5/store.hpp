// Declares all that the rest of suri::io needs of HDF5. Any thread may call these functions.
#pragma once

#include "../state/contents.hpp"

#include <memory>

namespace suri::detail {

inline constexpr Index checkpoint_version = 1;
inline constexpr std::string_view checkpoint_format = "suri checkpoint";
inline constexpr std::string_view frame_format = "suri frame";

/// Throws if Suri was built without HDF5. The first call may use MPI, so it must come from the main thread.
void start_hdf5(std::string const& path);

/// The root calls this with the path of the complete temporary file, just before that file replaces the old one.
using BeforeReplacing = std::function<void(std::string const& temporary)>;

/// Replaces the file atomically. All ranks in `contents.ranks` call it.
void write_hdf5(std::string const& path, std::string_view format, Contents const& contents, int compression,
                BeforeReplacing const& before_replacing);

/// Gives one rank access to a checkpoint. Its errors name the file.
class CheckpointFile {
public:
    struct Entry {
        ElementType type;
        std::string location; ///< Only a field has a location.
        int ndims;
        Vec<3> points;
        std::uint64_t checksum;
    };

    virtual ~CheckpointFile() = default;

    virtual bool has(Dataset::Kind kind, std::string const& name) const = 0;
    /// Returns a text attribute of an existing dataset, or an empty text if the attribute is missing.
    virtual std::string text(Dataset::Kind kind, std::string const& name, char const* attribute) const = 0;
    /// Throws if the dataset is missing, or claims more bytes than the file has.
    virtual Entry entry(Dataset::Kind kind, std::string const& name) const = 0;
    virtual void read(Dataset::Kind kind, std::string const& name, Box<3> const& box, std::byte* values) const = 0;

    std::string path;
    std::vector<stencil::Axis> axes;
    Clock clock;
};

/// Throws unless the file is a checkpoint of a known version.
std::unique_ptr<CheckpointFile> open_checkpoint(std::string const& path);

/// Looks for HDF5's signature at the start of the file, and after a user block of each possible size.
bool looks_like_hdf5(std::string const& path);

} // namespace suri::detail
