// The files of the cache. An entry holds the key, the result, and a digest of both, and is named by a digest of the
// key. The whole key is compared, so two keys that share a name only replace each other.
#include "cache.hpp"

#include <suri/core/digest.hpp>
#include <suri/core/error.hpp>
#include <suri/core/process_wide.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>
#include <set>

namespace suri::detail::jit {

struct SURI_PROCESS_WIDE PrintedWarnings {
    std::mutex mutex;
    std::set<std::string> lines;
};

namespace {

constexpr std::size_t digest_size = 16;

std::string hexadecimal_digest(std::string_view bytes) {
    char text[digest_size + 1];
    std::snprintf(text, sizeof text, "%016llx", static_cast<unsigned long long>(digest(bytes.data(), bytes.size())));
    return text;
}

/// Returns an empty path if there is to be no cache.
std::string cache_path() {
    if (char const* const given = std::getenv("SURI_JIT_CACHE"))
        return given;
    if (char const* const caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && *caches == '/')
        return join({caches, "/suri/jit"});
    char const* const home = std::getenv("HOME");
    return home != nullptr && *home == '/' ? join({home, "/.cache/suri/jit"}) : "";
}

/// What is in the cache is run as code, so nobody else may have been able to write it.
bool is_private(Descriptor const& file, mode_t type) {
    struct stat status{};
    return file && fstat(file.number(), &status) == 0 && (status.st_mode & S_IFMT) == type &&
           status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

int open_folder(std::string const& path) {
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        mkdir(path.substr(0, end).c_str(), S_IRWXU);
    }
    return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int open_entry(Descriptor const& folder, std::string const& name, int flags) {
    return openat(folder.number(), name.c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

std::optional<std::string> read_entry(Descriptor const& folder, std::string const& name, std::string const& head) {
    Descriptor const file(open_entry(folder, name, O_RDONLY));
    auto const bytes = is_private(file, S_IFREG) ? file.read_all() : "";
    if (bytes.size() < head.size() + digest_size || !bytes.starts_with(head) ||
        !bytes.ends_with(hexadecimal_digest({bytes.data(), bytes.size() - digest_size})))
        return {};
    return bytes.substr(head.size(), bytes.size() - head.size() - digest_size);
}

/// Returns 0, or else the cause of the failure. The temporary file has a fixed name, so that the next writer removes
/// what a killed one has left. Writers that share it despite the lock can only spoil the entry's digest.
int write_entry(Descriptor const& folder, std::string const& name, std::string const& bytes) {
    unlinkat(folder.number(), (name + ".new").c_str(), 0);
    TemporaryFile entry(folder.number(), name + ".new", S_IRUSR | S_IWUSR);
    return entry.file() && entry.file().write_all(bytes + hexadecimal_digest(bytes)) && entry.replace(name) ? 0 : errno;
}

/// The lock that lets one process make an entry. A process that finds it taken waits until that one attempt has ended,
/// and then goes on without the lock, so that failing attempts do not queue up. On a file system without locks, every
/// process counts as holding it.
class FileLock {
public:
    FileLock(Descriptor const& folder, std::string const& entry)
        : folder_(folder), name_(entry + ".lock"), lock_(open_entry(folder, name_, O_RDWR | O_CREAT)),
          is_held_(!lock_ || flock(lock_.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
        if (is_held_)
            return;
        while (flock(lock_.number(), LOCK_SH) != 0 && errno == EINTR) {
        }
        flock(lock_.number(), LOCK_UN);
    }

    FileLock(FileLock const&) = delete;
    FileLock& operator=(FileLock const&) = delete;

    ~FileLock() {
        if (is_held_)
            unlinkat(folder_.number(), name_.c_str(), 0);
    }

    bool is_held() const { return is_held_; }

private:
    Descriptor const& folder_;
    std::string name_;
    Descriptor lock_;
    bool is_held_;
};

} // namespace

std::string cached(std::string const& key, std::function<std::string()> const& make) {
    auto const path = cache_path();
    if (path.empty())
        return make();
    auto const not_cached = join({"generated code is not cached in \"", path, "\""});
    Descriptor const folder(open_folder(path));
    if (!is_private(folder, S_IFDIR)) {
        warn_once(not_cached, folder ? "it must be yours, and writable by nobody else" : std::strerror(errno));
        return make();
    }
    auto const head = join({"suri jit 1\n", static_cast<Index>(key.size()), "\n", key});
    auto const name = hexadecimal_digest(head);
    if (auto const found = read_entry(folder, name, head))
        return *found;

    FileLock const lock(folder, name);
    if (auto const found = read_entry(folder, name, head))
        return *found;
    auto result = make();
    if (int const error = lock.is_held() ? write_entry(folder, name, head + result) : 0; error != 0)
        warn_once(not_cached, std::strerror(error));
    return result;
}

void warn_once(std::string const& what, std::string_view cause) {
    auto& printed = process_wide<PrintedWarnings>();
    std::lock_guard const lock(printed.mutex);
    if (printed.lines.insert(what).second)
        std::fputs(join({"suri: ", what, ": ", cause, "\n"}).c_str(), stderr);
}

} // namespace suri::detail::jit
