// Files, with errors that name them and that all ranks share.
#pragma once

#include <suri/ranks/on_all.hpp>

#include <functional>
#include <optional>
#include <string>

namespace suri::detail {

inline bool is_root(Shared<Transport> const& ranks) {
    return !ranks || ranks->rank == 0;
}

/// Begins a collective call on a file.
void agree_on_file(Shared<Transport> const& ranks, char const* call, std::string const& path,
                   std::string const& details = "");

[[noreturn]] void cannot_read(std::string const& path, Pieces cause);
[[noreturn]] void cannot_write(std::string const& path, Pieces cause);

/// The words for `errno`.
std::string last_error();

/// Text from a file, for a message: short, and with no control characters.
std::string excerpt(std::string_view text);

/// Whether there is something at the path. It throws if that is no regular file.
bool is_there(std::string const& path);

/// Where links lead. Files are replaced and renamed there, so that the links stay.
std::string destination_of(std::string const& path);

/// What changes when a file is written or replaced.
struct FileStamp {
    std::uint64_t inode = 0;
    Index size = -1;
    Index seconds = 0;
    Index nanoseconds = 0;

    bool operator==(FileStamp const&) const = default;
};

/// Empty if there is no such file.
std::optional<FileStamp> stamp_of(std::string const& path);

class OpenFile {
public:
    /// Errors name `shown`, or else the path.
    OpenFile(std::string const& path, int flags, std::string const& shown = "");
    OpenFile(OpenFile const&) = delete;
    OpenFile& operator=(OpenFile const&) = delete;
    ~OpenFile();

    /// Throws unless it is a regular file.
    Index size() const;
    /// From where the last call ended. It gives fewer bytes only at the file's end.
    std::string read(Index most) const;
    std::string read_at(Index offset, Index most) const;
    FileStamp stamp() const;

    void write(void const* data, Index bytes, Index offset) const;
    /// For devices and pipes, which have no offsets.
    void stream(std::string_view bytes) const;
    void truncate(Index bytes) const;
    /// Throws unless the disk has room for that size, and claims the room where the file system can.
    void reserve(Index bytes) const;
    /// Starts writing what has changed to the disk, and frees the cached pages that have got there.
    void start_sync() const;
    void sync() const;

    int descriptor() const { return descriptor_; }

private:
    std::string shown_;
    int descriptor_;
};

/// A new file beside its destination, which it replaces on `commit`. Without that, it is removed.
class Draft {
public:
    explicit Draft(std::string const& path);
    Draft(Draft const&) = delete;
    Draft& operator=(Draft const&) = delete;
    ~Draft();

    std::string const& name() const { return name_; }
    OpenFile const& file() const { return file_; }
    void commit();

private:
    std::string path_;
    std::string destination_;
    std::string name_;
    OpenFile file_;
};

/// Removes the drafts that killed jobs have left: those of this path, and of the paths that `also` accepts by their
/// file names. A job that still writes one fails, and harms nothing.
void remove_drafts(std::string const& path, std::function<bool(std::string_view)> const& also = {});

/// Notes that the file has changes which must reach the disk before the next checkpoint does.
void sync_later(std::string const& path);

/// Syncs the files that any thread has noted, and their folders.
void sync_noted_files();

/// Replaces the file, or writes straight to a device or pipe.
void write_whole(std::string const& path, std::string_view bytes);

/// Throws unless `write_whole` could, and changes nothing.
void check_writable(std::string const& path);

} // namespace suri::detail
