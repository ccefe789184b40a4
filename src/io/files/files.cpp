#include "files.hpp"

#include <suri/core/process_wide.hpp>

#include <cerrno>
#include <filesystem>
#include <mutex>
#include <random>
#include <set>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace suri::detail {

struct SURI_PROCESS_WIDE UnsyncedFiles {
    std::mutex mutex;
    std::set<std::string> paths;
};

namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_mark = ".part-";
constexpr std::size_t temporary_digits = 10;

bool is_special(std::string const& path) {
    std::error_code ignored;
    return fs::is_other(path, ignored);
}

struct stat status_of(Descriptor const& file, std::string const& shown) {
    struct stat status{};
    if (fstat(file.number(), &status) != 0)
        cannot_read(shown, {errno_message()});
    return status;
}

FileStamp stamp_from(struct stat const& status) {
    return {status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

/// Shortens the file's name, to leave room for the suffix of a temporary file.
std::string temporary_stem(fs::path const& destination) {
    return destination.filename().string().substr(0, 200);
}

std::string checked_destination(std::string const& path) {
    if (path.empty())
        cannot_write(path, {"the file has no name"});
    if (struct stat old{}; stat(path.c_str(), &old) == 0) {
        if (!S_ISREG(old.st_mode))
            cannot_write(path, {S_ISDIR(old.st_mode) ? "it is a folder" : "it is not a regular file"});
        if (access(path.c_str(), W_OK) != 0)
            cannot_write(path, {errno_message()});
    } else if (errno != ENOENT) {
        cannot_write(path, {errno_message()});
    }
    return destination_of(path);
}

std::string new_temporary_name(fs::path const& destination) {
    auto const number = std::to_string(std::uint64_t{1'000'000'000} + std::random_device()());
    return destination.parent_path() / temporary_stem(destination).append(temporary_mark).append(number);
}

/// A write beyond the limit would raise SIGXFSZ, which ends the process.
void check_size_limit(std::string const& path, Index bytes) {
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(bytes) > limit.rlim_cur)
        cannot_write(path, {"it needs ", bytes, " bytes, but this process's limit on a file's size is ",
                            static_cast<Index>(limit.rlim_cur)});
}

} // namespace

void agree_on_file(Shared<Transport> const& ranks, char const* call, std::string const& path,
                   std::string const& details) {
    if (ranks)
        agree(*ranks, join({call, " of \"", path, "\"\n", details}));
}

void cannot_read(std::string const& path, Pieces cause) {
    fail({"cannot read \"", path, "\": ", join(cause)});
}

void cannot_write(std::string const& path, Pieces cause) {
    fail({"cannot write \"", path, "\": ", join(cause)});
}

std::string errno_message() {
    return std::generic_category().message(errno);
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t most = 80;
    std::string shown(text.substr(0, most));
    for (char& c : shown)
        c = static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? '?' : c;
    return join({"\"", shown, text.size() > most ? "...\"" : "\""});
}

bool is_there(std::string const& path) {
    return access(checked_destination(path).c_str(), F_OK) == 0;
}

std::string destination_of(std::string const& path) {
    fs::path end = path;
    std::error_code error;
    for (int hops = 0; hops < 40 && fs::is_symlink(end, error); ++hops)
        end = end.parent_path() / fs::read_symlink(end, error);
    return end;
}

std::optional<FileStamp> stamp_of(std::string const& path) {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 ? std::optional(stamp_from(status)) : std::nullopt;
}

OpenFile::OpenFile(std::string const& path, int flags, std::string const& shown)
    : shown_(shown.empty() ? path : shown), file_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (!file_)
        ((flags & O_ACCMODE) == O_RDONLY ? cannot_read : cannot_write)(shown_, {errno_message()});
}

OpenFile::OpenFile(TemporaryFile const& temporary, std::string const& shown)
    : shown_(shown), file_(temporary.file() ? fcntl(temporary.file().number(), F_DUPFD_CLOEXEC, 0) : -1) {
    if (!file_)
        cannot_write(shown_, {errno_message()});
}

Index OpenFile::size() const {
    auto const status = status_of(file_, shown_);
    if (!S_ISREG(status.st_mode))
        cannot_read(shown_, {S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file"});
    return status.st_size;
}

std::string OpenFile::read(Index most) const {
    std::string bytes(static_cast<std::size_t>(most), '\0');
    std::size_t done = 0;
    while (done < bytes.size()) {
        auto const count = ::read(file_.number(), bytes.data() + done, bytes.size() - done);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            cannot_read(shown_, {errno_message()});
        done += static_cast<std::size_t>(greater(count, 0));
    }
    bytes.resize(done);
    return bytes;
}

std::string OpenFile::read_at(Index offset, Index most) const {
    if (lseek(file_.number(), offset, SEEK_SET) != offset)
        cannot_read(shown_, {errno_message()});
    return read(most);
}

FileStamp OpenFile::stamp() const {
    return stamp_from(status_of(file_, shown_));
}

void OpenFile::write(void const* data, Index bytes, Index offset) const {
    for (Index done = 0; done < bytes;) {
        auto const count = pwrite(file_.number(), static_cast<char const*>(data) + done,
                                  static_cast<std::size_t>(bytes - done), offset + done);
        if (count < 0 && errno != EINTR)
            cannot_write(shown_, {errno_message()});
        done += greater(count, 0);
    }
}

void OpenFile::stream(std::string_view bytes) const {
    if (!file_.write_all(bytes))
        cannot_write(shown_, {errno_message()});
}

void OpenFile::truncate(Index bytes) const {
    if (ftruncate(file_.number(), bytes) != 0)
        cannot_write(shown_, {errno_message()});
}

void OpenFile::reserve(Index bytes) const {
    check_size_limit(shown_, bytes);
    if (bytes == 0 || fallocate(file_.number(), FALLOC_FL_KEEP_SIZE, 0, bytes) == 0)
        return;
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)
        cannot_write(shown_, {errno_message(), "; it needs ", bytes, " bytes"});
    if (struct statvfs disk{}; fstatvfs(file_.number(), &disk) == 0 && disk.f_blocks > 0)
        if (auto const free = static_cast<Index>(disk.f_bavail * disk.f_frsize); free < bytes - size())
            cannot_write(shown_, {"it needs ", bytes, " bytes, but the disk has only ", free, " left"});
}

void OpenFile::start_sync() const {
    sync_file_range(file_.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
    posix_fadvise(file_.number(), 0, 0, POSIX_FADV_DONTNEED);
}

void OpenFile::sync() const {
    if (!file_.sync())
        cannot_write(shown_, {errno_message()});
}

FileReplacement::FileReplacement(std::string const& path)
    : path_(path), destination_(checked_destination(path)),
      temporary_(AT_FDCWD, new_temporary_name(destination_), 0666), file_(temporary_, path) {
    if (struct stat old{}; stat(destination_.c_str(), &old) == 0)
        fchmod(temporary_.file().number(), (old.st_mode & 0777) | S_IRUSR | S_IWUSR);
}

void FileReplacement::commit() {
    if (!temporary_.replace(destination_))
        cannot_write(
            path_, {errno == ENOENT ? "its temporary file is gone; is another job writing it too?" : errno_message()});
}

void remove_temporary_files(std::string const& path, std::function<bool(std::string_view)> const& also) {
    fs::path const destination = destination_of(path);
    std::error_code error;
    for (fs::directory_iterator entry(destination.has_parent_path() ? destination.parent_path() : ".", error), end;
         !error && entry != end; entry.increment(error)) {
        auto const name = entry->path().filename().string();
        auto const mark = name.rfind(temporary_mark);
        if (mark == std::string::npos || name.size() != mark + temporary_mark.size() + temporary_digits ||
            name.find_first_not_of("0123456789", mark + temporary_mark.size()) != std::string::npos)
            continue;
        if (auto const stem = name.substr(0, mark); stem == temporary_stem(destination) || (also && also(stem)))
            unlink(entry->path().c_str());
    }
}

void sync_later(std::string const& path) {
    std::error_code ignored;
    auto const absolute = fs::absolute(path, ignored);
    auto& files = process_wide<UnsyncedFiles>();
    std::lock_guard const lock(files.mutex);
    files.paths.insert(absolute);
}

void sync_pending_files() {
    auto& files = process_wide<UnsyncedFiles>();
    std::lock_guard const lock(files.mutex);
    while (!files.paths.empty()) {
        if (auto const path = files.paths.extract(files.paths.begin()).value(); stamp_of(path)) {
            OpenFile(path, O_RDONLY | O_NONBLOCK).sync();
            sync_folder_of(AT_FDCWD, destination_of(path));
        }
    }
}

void replace_file(std::string const& path, std::string_view bytes) {
    if (is_special(path))
        return OpenFile(path, O_WRONLY).stream(bytes);
    FileReplacement replacement(path);
    replacement.file().reserve(std::ssize(bytes));
    replacement.file().write(bytes.data(), std::ssize(bytes), 0);
    replacement.commit();
}

void check_writable(std::string const& path) {
    if (!is_special(path))
        FileReplacement const trial(path);
    else if (access(path.c_str(), W_OK) != 0)
        cannot_write(path, {errno_message()});
}

} // namespace suri::detail
