#include "files.hpp"

#include <suri/core/process_wide.hpp>

#include <cerrno>
#include <csignal>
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

constexpr std::string_view draft_mark = ".part-";
constexpr std::size_t draft_digits = 10;

bool is_special(std::string const& path) {
    std::error_code ignored;
    return fs::is_other(path, ignored);
}

fs::path folder_of(fs::path const& file) {
    return file.has_parent_path() ? file.parent_path() : ".";
}

void sync_folder_of(fs::path const& file) {
    if (int const folder = open(folder_of(file).c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

FileStamp stamp_from(struct stat const& status) {
    return {status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

/// With room for the rest of a draft's name.
std::string draft_stem(fs::path const& destination) {
    return destination.filename().string().substr(0, 200);
}

std::string checked_destination(std::string const& path) {
    if (path.empty())
        cannot_write(path, {"the file has no name"});
    if (struct stat old{}; stat(path.c_str(), &old) == 0) {
        if (!S_ISREG(old.st_mode))
            cannot_write(path, {S_ISDIR(old.st_mode) ? "it is a folder" : "it is not a regular file"});
        if (access(path.c_str(), W_OK) != 0)
            cannot_write(path, {last_error()});
    } else if (errno != ENOENT) {
        cannot_write(path, {last_error()});
    }
    return destination_of(path);
}

std::string new_draft_name(fs::path const& destination) {
    auto const number = std::to_string(std::uint64_t{1'000'000'000} + std::random_device()());
    return destination.parent_path() / draft_stem(destination).append(draft_mark).append(number);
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

std::string last_error() {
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
    : shown_(shown.empty() ? path : shown), descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0)
        ((flags & O_ACCMODE) == O_RDONLY ? cannot_read : cannot_write)(shown_, {last_error()});
}

OpenFile::~OpenFile() {
    close(descriptor_);
}

Index OpenFile::size() const {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0)
        cannot_read(shown_, {last_error()});
    if (!S_ISREG(status.st_mode))
        cannot_read(shown_, {S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file"});
    return status.st_size;
}

std::string OpenFile::read(Index most) const {
    std::string bytes(static_cast<std::size_t>(most), '\0');
    std::size_t done = 0;
    while (done < bytes.size()) {
        auto const count = ::read(descriptor_, bytes.data() + done, bytes.size() - done);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            cannot_read(shown_, {last_error()});
        done += static_cast<std::size_t>(greater(count, 0));
    }
    bytes.resize(done);
    return bytes;
}

std::string OpenFile::read_at(Index offset, Index most) const {
    if (lseek(descriptor_, offset, SEEK_SET) != offset)
        cannot_read(shown_, {last_error()});
    return read(most);
}

FileStamp OpenFile::stamp() const {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0)
        cannot_read(shown_, {last_error()});
    return stamp_from(status);
}

void OpenFile::write(void const* data, Index bytes, Index offset) const {
    for (Index done = 0; done < bytes;) {
        auto const count = pwrite(descriptor_, static_cast<char const*>(data) + done,
                                  static_cast<std::size_t>(bytes - done), offset + done);
        if (count < 0 && errno != EINTR)
            cannot_write(shown_, {last_error()});
        done += greater(count, 0);
    }
}

void OpenFile::stream(std::string_view bytes) const {
    while (!bytes.empty()) {
        auto const count = ::write(descriptor_, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR)
            cannot_write(shown_, {last_error()});
        bytes.remove_prefix(static_cast<std::size_t>(greater(count, 0)));
    }
}

void OpenFile::truncate(Index bytes) const {
    if (ftruncate(descriptor_, bytes) != 0)
        cannot_write(shown_, {last_error()});
}

void OpenFile::reserve(Index bytes) const {
    check_size_limit(shown_, bytes);
    if (bytes == 0 || fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, 0, bytes) == 0)
        return;
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)
        cannot_write(shown_, {last_error(), "; it needs ", bytes, " bytes"});
    if (struct statvfs disk{}; fstatvfs(descriptor_, &disk) == 0 && disk.f_blocks > 0)
        if (auto const free = static_cast<Index>(disk.f_bavail * disk.f_frsize); free < bytes - size())
            cannot_write(shown_, {"it needs ", bytes, " bytes, but the disk has only ", free, " left"});
}

void OpenFile::start_sync() const {
    sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
    posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED);
}

void OpenFile::sync() const {
    if (fsync(descriptor_) != 0 && errno != EINVAL)
        cannot_write(shown_, {last_error()});
}

Draft::Draft(std::string const& path)
    : path_(path), destination_(checked_destination(path)), name_(new_draft_name(destination_)),
      file_(name_, O_RDWR | O_CREAT | O_EXCL, path) {
    if (struct stat old{}; stat(destination_.c_str(), &old) == 0)
        fchmod(file_.descriptor(), (old.st_mode & 0777) | S_IRUSR | S_IWUSR);
}

Draft::~Draft() {
    if (!name_.empty())
        unlink(name_.c_str());
}

void Draft::commit() {
    file_.sync();
    if (std::rename(name_.c_str(), destination_.c_str()) != 0)
        cannot_write(path_, {errno == ENOENT ? "its draft is gone; is another job writing it too?" : last_error()});
    name_.clear();
    sync_folder_of(destination_);
}

void remove_drafts(std::string const& path, std::function<bool(std::string_view)> const& also) {
    fs::path const destination = destination_of(path);
    std::error_code error;
    for (fs::directory_iterator entry(folder_of(destination), error), end; !error && entry != end;
         entry.increment(error)) {
        auto const name = entry->path().filename().string();
        auto const mark = name.rfind(draft_mark);
        if (mark == std::string::npos || name.size() != mark + draft_mark.size() + draft_digits ||
            name.find_first_not_of("0123456789", mark + draft_mark.size()) != std::string::npos)
            continue;
        if (auto const stem = name.substr(0, mark); stem == draft_stem(destination) || (also && also(stem)))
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

void sync_noted_files() {
    auto& files = process_wide<UnsyncedFiles>();
    std::lock_guard const lock(files.mutex);
    while (!files.paths.empty()) {
        if (auto const path = files.paths.extract(files.paths.begin()).value(); stamp_of(path)) {
            OpenFile(path, O_RDONLY | O_NONBLOCK).sync();
            sync_folder_of(destination_of(path));
        }
    }
}

void write_whole(std::string const& path, std::string_view bytes) {
    if (is_special(path))
        return OpenFile(path, O_WRONLY).stream(bytes);
    Draft draft(path);
    draft.file().reserve(std::ssize(bytes));
    draft.file().write(bytes.data(), std::ssize(bytes), 0);
    draft.commit();
}

void check_writable(std::string const& path) {
    if (!is_special(path))
        Draft const trial(path);
    else if (access(path.c_str(), W_OK) != 0)
        cannot_write(path, {last_error()});
}

} // namespace suri::detail
