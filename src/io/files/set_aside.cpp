#include "set_aside.hpp"

#include "files.hpp"

#include <filesystem>

#include <fcntl.h>

namespace suri::detail {
namespace {

namespace fs = std::filesystem;

std::string old_name(fs::path const& file, Index number) {
    return file.parent_path() / join({file.filename().string().substr(0, 230), ".old-", number});
}

/// Searches by doubling and bisection, so that many old files cost little more than a few.
Index unused_old_number(fs::path const& file) {
    auto const is_used = [&](Index number) {
        std::error_code ignored;
        return fs::exists(fs::symlink_status(old_name(file, number), ignored));
    };
    Index unused = 1;
    while (is_used(unused))
        unused *= 2;
    for (Index used = unused / 2; unused - used > 1;) {
        Index const middle = (used + unused) / 2;
        (is_used(middle) ? used : unused) = middle;
    }
    return unused;
}

[[noreturn]] void cannot_set_aside(std::string const& path, std::string const& to, std::error_code const& error) {
    cannot_write(path, {"the file that is there cannot be kept as \"", to, "\": ", error.message(),
                        "; remove it, or choose another name"});
}

void move_file(std::string const& from, std::string const& to) {
    std::error_code error;
    fs::rename(from, to, error);
    if (error)
        cannot_set_aside(from, to, error);
}

} // namespace

std::string set_aside(std::string const& path) {
    auto const file = destination_of(path);
    auto const name = old_name(file, unused_old_number(file));
    move_file(file, name);
    return name;
}

std::string last_set_aside(std::string const& path) {
    auto const file = destination_of(path);
    Index const unused = unused_old_number(file);
    return unused == 1 ? "" : old_name(file, unused - 1);
}

std::string set_aside_together(std::string const& path, std::vector<std::string> const& companions) {
    fs::path const file = destination_of(path);
    fs::path const folder = old_name(file, unused_old_number(file));
    std::error_code error;
    fs::create_directory(folder, error);
    if (error)
        cannot_set_aside(path, folder, error);
    move_file(file, folder / file.filename());
    for (fs::path const companion : companions)
        if (fs::exists(companion, error))
            move_file(companion, folder / companion.filename());
    return folder;
}

bool have_same_bytes(std::string const& path, std::string const& other) {
    constexpr Index piece = Index{1} << 20;
    OpenFile const first(path, O_RDONLY);
    OpenFile const second(other, O_RDONLY);
    Index const size = first.size();
    bool same = size == second.size();
    for (Index left = size; same && left > 0; left -= piece)
        same = first.read(lesser(left, piece)) == second.read(lesser(left, piece));
    return same;
}

} // namespace suri::detail
