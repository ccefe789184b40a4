// An entry is the key, the result, and a digest of both. Its name is a digest of the key. The whole key is compared, so
// two that share a name only replace each other.
#include "cache.hpp"

#include <suri/core/process_wide.hpp>

#include <suri/core/digest.hpp>
#include <suri/core/error.hpp>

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

struct SURI_PROCESS_WIDE SaidLines {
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

/// Empty if there is to be none.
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

/// Readers see all of it or nothing. Writers that share the draft despite the lock can only spoil its digest.
bool write_entry(Descriptor const& folder, std::string const& name, std::string const& bytes) {
    auto const draft = name + ".new";
    unlinkat(folder.number(), draft.c_str(), 0);
    Descriptor const file(open_entry(folder, draft, O_WRONLY | O_CREAT | O_EXCL));
    if (file && file.write_all(bytes + hexadecimal_digest(bytes)) &&
        renameat(folder.number(), draft.c_str(), folder.number(), name.c_str()) == 0)
        return true;
    int const cause = errno;
    unlinkat(folder.number(), draft.c_str(), 0);
    errno = cause;
    return false;
}

/// The right to make an entry. A process that finds it taken waits for that one attempt to end, and then goes on
/// without it, so that attempts which fail do not follow each other. Where a file system has no locks, all have the
/// right.
class Turn {
public:
    Turn(Descriptor const& folder, std::string const& entry)
        : folder_(folder), name_(entry + ".lock"), lock_(open_entry(folder, name_, O_RDWR | O_CREAT)),
          is_mine_(!lock_ || flock(lock_.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
        if (is_mine_)
            return;
        while (flock(lock_.number(), LOCK_SH) != 0 && errno == EINTR) {
        }
        flock(lock_.number(), LOCK_UN);
    }

    Turn(Turn const&) = delete;
    Turn& operator=(Turn const&) = delete;

    ~Turn() {
        if (is_mine_)
            unlinkat(folder_.number(), name_.c_str(), 0);
    }

    bool is_mine() const { return is_mine_; }

private:
    Descriptor const& folder_;
    std::string name_;
    Descriptor lock_;
    bool is_mine_;
};

} // namespace

std::string cached(std::string const& key, std::function<std::string()> const& make) {
    auto const path = cache_path();
    if (path.empty())
        return make();
    auto const not_cached = join({"generated code is not cached in \"", path, "\""});
    Descriptor const folder(open_folder(path));
    if (!is_private(folder, S_IFDIR)) {
        say_once(not_cached, folder ? "it must be yours, and writable by nobody else" : std::strerror(errno));
        return make();
    }
    auto const head = join({"suri jit 1\n", static_cast<Index>(key.size()), "\n", key});
    auto const name = hexadecimal_digest(head);
    if (auto const found = read_entry(folder, name, head))
        return *found;

    Turn const turn(folder, name);
    if (auto const found = read_entry(folder, name, head))
        return *found;
    auto result = make();
    if (turn.is_mine() && !write_entry(folder, name, head + result))
        say_once(not_cached, std::strerror(errno));
    return result;
}

void say_once(std::string const& what, std::string_view cause) {
    auto& said = process_wide<SaidLines>();
    std::lock_guard const lock(said.mutex);
    if (said.lines.insert(what).second)
        std::fputs(join({"suri: ", what, ": ", cause, "\n"}).c_str(), stderr);
}

Descriptor::~Descriptor() {
    if (number_ >= 0)
        close(number_);
}

std::string Descriptor::read_all() const {
    std::string bytes;
    std::string part(std::size_t{1} << 16, '\0');
    for (;;) {
        auto const count = read(number_, part.data(), part.size());
        if (count > 0)
            bytes.append(part, 0, static_cast<std::size_t>(count));
        else if (count == 0 || errno != EINTR)
            return bytes;
    }
}

bool Descriptor::write_all(std::string const& bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
        auto const count = write(number_, bytes.data() + done, bytes.size() - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? static_cast<std::size_t>(count) : 0;
    }
    return true;
}

} // namespace suri::detail::jit
