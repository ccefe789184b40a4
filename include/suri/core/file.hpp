// File descriptors, and the atomic replacement of a file. Nothing here throws: a failure returns false and leaves its
// cause in `errno`, so that each caller can word its own error.
#pragma once

#include <string>
#include <string_view>

namespace suri::detail {

/// Owns a file descriptor, which is negative if the file could not be opened.
class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor const&) = delete;
    Descriptor& operator=(Descriptor const&) = delete;
    ~Descriptor();

    explicit operator bool() const { return number_ >= 0; }
    int number() const { return number_; }
    void leave_open() { number_ = -1; }

    /// Reads until the end of the file or the first error.
    std::string read_all() const;
    bool write_all(std::string_view bytes) const;
    /// Waits until the file's changes are on the disk. It succeeds for a file that cannot be synced, such as a pipe.
    bool sync() const;

private:
    int number_;
};

/// A new file that will replace another atomically. Unless `replace` succeeds, the destructor removes it.
class TemporaryFile {
public:
    /// Creates the file, which must not exist yet. Names are relative to the open `folder`, or to `AT_FDCWD`.
    TemporaryFile(int folder, std::string const& name, unsigned mode);
    ~TemporaryFile();

    std::string const& name() const { return name_; }
    Descriptor const& file() const { return file_; }

    /// Syncs the file and renames it. Even after a power cut, `destination` is the whole old file or the whole new one.
    bool replace(std::string const& destination);

private:
    int folder_;
    std::string name_;
    Descriptor file_;
    bool is_renamed_ = false;
};

/// Syncs the folder that holds the file, so that its name survives a power cut. A failure is ignored.
void sync_folder_of(int folder, std::string const& name);

} // namespace suri::detail
