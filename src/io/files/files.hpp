// Opens, reads and replaces files. Each error names its file.
#pragma once

#include <suri/core/file.hpp>
#include <suri/ranks/on_all.hpp>

#include <functional>
#include <optional>
#include <span>
#include <string>

namespace suri::detail {

inline bool is_root(Shared<Transport> const& ranks) {
    return !ranks || ranks->rank == 0;
}

/// Merges each word over the ranks. In a single process, the words stay as they are.
inline void combine_over(Shared<Transport> const& ranks, std::span<std::uint64_t> words, Transport::Merge merge) {
    if (ranks)
        ranks->combine(words.data(), std::ssize(words), merge);
}

/// Returns `text_of(item)` for each item, with the separator between them.
template <class TextOf = std::identity>
std::string join_each(auto const& items, std::string_view separator, TextOf const& text_of = {}) {
    std::string text;
    for (auto const& item : items)
        text += join({text.empty() ? "" : separator, text_of(item)});
    return text;
}

/// Begins a collective call on a file, by checking that all ranks make the same call.
void agree_on_file(Shared<Transport> const& ranks, char const* call, std::string const& path,
                   std::string const& details = "");

[[noreturn]] void cannot_read(std::string const& path, Pieces cause);
[[noreturn]] void cannot_write(std::string const& path, Pieces cause);

std::string errno_message();

/// Quotes text from a file for a message. It shortens the text, and replaces control characters.
std::string excerpt(std::string_view text);

/// Returns whether the file exists. Throws if the path is not a regular file that can be written.
bool is_there(std::string const& path);

/// Follows symbolic links. Files are replaced and renamed at the links' target, so that the links stay.
std::string destination_of(std::string const& path);

/// Holds what changes when a file is written or replaced.
struct FileStamp {
    std::uint64_t inode = 0;
    Index size = -1;
    Index seconds = 0;
    Index nanoseconds = 0;

    bool operator==(FileStamp const&) const = default;
};

/// Returns nothing if there is no such file.
std::optional<FileStamp> stamp_of(std::string const& path);

class OpenFile {
public:
    /// Errors name the file as `shown`, or by its path if `shown` is empty.
    OpenFile(std::string const& path, int flags, std::string const& shown = "");
    /// Duplicates the temporary file's descriptor. Throws if that file could not be created.
    OpenFile(TemporaryFile const& temporary, std::string const& shown);

    /// Throws unless this is a regular file.
    Index size() const;
    /// Reads on from where the last read ended. It returns fewer bytes only at the end of the file.
    std::string read(Index most) const;
    std::string read_at(Index offset, Index most) const;
    std::string read_all() const { return read_at(0, size()); }
    FileStamp stamp() const;

    void write(void const* data, Index bytes, Index offset) const;
    /// Writes to a device or a pipe, which has no offsets.
    void stream(std::string_view bytes) const;
    void truncate(Index bytes) const;
    /// Throws unless the disk has room for that size, and claims the room where the file system can.
    void reserve(Index bytes) const;
    /// Starts writing changes to the disk, and frees the cached pages that have already been written.
    void start_sync() const;
    void sync() const;

private:
    std::string shown_;
    Descriptor file_;
};

/// Writes a temporary file beside `path`, with the same permissions. `commit` then replaces `path` atomically.
class FileReplacement {
public:
    explicit FileReplacement(std::string const& path);

    std::string const& name() const { return temporary_.name(); }
    OpenFile const& file() const { return file_; }
    void commit();

private:
    std::string path_;
    std::string destination_;
    TemporaryFile temporary_;
    OpenFile file_;
};

/// Removes the temporary files that killed jobs have left for this path, and for the file names that `also` accepts. A
/// job that is still writing such a file then fails, but harms nothing.
void remove_temporary_files(std::string const& path, std::function<bool(std::string_view)> const& also = {});

/// Notes that the file has changes which must reach the disk before the next checkpoint does.
void sync_later(std::string const& path);

/// Syncs the files that any thread has passed to `sync_later`, and their folders.
void sync_pending_files();

/// Replaces the file atomically, or writes straight to a device or pipe.
void replace_file(std::string const& path, std::string_view bytes);

/// Throws unless `replace_file` could write to the path. It changes nothing.
void check_writable(std::string const& path);

} // namespace suri::detail
