#include <suri/core/file.hpp>

#include <cerrno>
#include <cstdio>

#include <fcntl.h>
#include <unistd.h>

namespace suri::detail {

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

bool Descriptor::write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
        auto const count = write(number_, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR)
            return false;
        bytes.remove_prefix(count > 0 ? static_cast<std::size_t>(count) : 0);
    }
    return true;
}

bool Descriptor::sync() const {
    return fsync(number_) == 0 || errno == EINVAL;
}

TemporaryFile::TemporaryFile(int folder, std::string const& name, unsigned mode)
    : folder_(folder), name_(name), file_(openat(folder, name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode)) {}

TemporaryFile::~TemporaryFile() {
    if (file_ && !is_renamed_)
        unlinkat(folder_, name_.c_str(), 0);
}

bool TemporaryFile::replace(std::string const& destination) {
    is_renamed_ = file_.sync() && renameat(folder_, name_.c_str(), folder_, destination.c_str()) == 0;
    if (is_renamed_)
        sync_folder_of(folder_, destination);
    return is_renamed_;
}

void sync_folder_of(int folder, std::string const& name) {
    auto const parent = name.substr(0, name.rfind('/') + 1) + '.';
    Descriptor(openat(folder, parent.c_str(), O_RDONLY | O_CLOEXEC)).sync();
}

} // namespace suri::detail
