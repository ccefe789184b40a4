#include "../files/files.hpp"

#include <suri/io/config.hpp>

#include <algorithm>

#include <fcntl.h>

// These are the C library's functions. An included <iconv.h> might be GNU libiconv's, found beside another library's
// headers, and would redirect the calls to a library that is not linked.
extern "C" {
void* iconv_open(char const* to, char const* from);
std::size_t iconv(void* converter, char** from, std::size_t* from_left, char** to, std::size_t* to_left);
int iconv_close(void* converter);
}

namespace suri::detail {
namespace {

constexpr Index most_config_bytes = Index{1} << 20;

/// Windows' tools may save UTF-16.
std::string as_utf8(std::string bytes, std::string const& path) {
    if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff"))
        return bytes;
    std::string text(2 * bytes.size(), '\0');
    char* from = bytes.data();
    char* to = text.data();
    auto from_left = bytes.size();
    auto to_left = text.size();
    if (auto* const converter = iconv_open("UTF-8", "UTF-16"); reinterpret_cast<std::intptr_t>(converter) != -1) {
        iconv(converter, &from, &from_left, &to, &to_left);
        iconv_close(converter);
    }
    if (from_left != 0)
        cannot_read(path, {"it begins as UTF-16, but cannot be decoded; save it as UTF-8"});
    text.resize(text.size() - to_left);
    return text;
}

/// Removes blanks from both ends. No-break spaces and byte-order marks count as blanks.
std::string_view trimmed(std::string_view text) {
    for (auto before = text.size() + 1; text.size() < before;) {
        before = text.size();
        for (std::string_view const blank : {" ", "\t", "\xc2\xa0", "\xef\xbb\xbf"}) {
            text.remove_prefix(text.starts_with(blank) ? blank.size() : 0);
            text.remove_suffix(text.ends_with(blank) ? blank.size() : 0);
        }
    }
    return text;
}

bool is_comment(std::string_view text) {
    return text.empty() || text[0] == '#' || text[0] == ';';
}

bool is_same_key(std::string_view a, std::string_view b) {
    auto const plain = [](unsigned char c) { return c == '_' ? '-' : std::tolower(c); };
    return std::ranges::equal(a, b, {}, plain, plain);
}

class ConfigParser {
public:
    ConfigParser(std::string const& path, std::vector<std::string> const& keys) : path_(path), keys_(keys) {}

    std::vector<io::Setting> parse(std::string_view text) {
        while (!text.empty()) {
            auto const length = std::min(text.find_first_of("\r\n"), text.size());
            ++line_;
            if (auto const line = trimmed(text.substr(0, length)); !is_comment(line))
                add(line);
            text.remove_prefix(length);
            text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
        }
        return settings_;
    }

private:
    [[noreturn]] void refuse(Pieces cause) const { throw CommonError(join({path_, ":", line_, ": ", join(cause)})); }

    void add(std::string_view line) {
        auto const equals = line.find('=');
        if (equals == std::string_view::npos)
            refuse({excerpt(line), " is no setting; write key = value"});
        auto const key = known_key(trimmed(line.substr(0, equals)));
        if (auto const first = std::ranges::find(settings_, key, &io::Setting::key); first != settings_.end())
            refuse({excerpt(key), " is already set in line ", first->line});
        settings_.push_back({key, std::string(value_of(key, trimmed(line.substr(equals + 1)))), line_});
    }

    std::string known_key(std::string_view given) const {
        for (auto const& key : keys_)
            if (is_same_key(key, given))
                return key;
        refuse({"unknown key ", excerpt(given), "; the keys are ", join_each(keys_, ", ")});
    }

    std::string_view value_of(std::string const& key, std::string_view text) const {
        if (is_comment(text))
            refuse({excerpt(key), " has no value"});
        if (text[0] == '"' || text[0] == '\'') {
            auto const end = text.find(text[0], 1);
            if (end == std::string_view::npos || !is_comment(trimmed(text.substr(end + 1))))
                refuse({"the value of ", excerpt(key), " begins with a quote, but does not end with one"});
            return text.substr(1, end - 1);
        }
        for (std::size_t at = 1; at < text.size(); ++at)
            if (is_comment(text.substr(at)) && trimmed(text.substr(0, at)).size() < at)
                return trimmed(text.substr(0, at));
        return text;
    }

    std::string const& path_;
    std::vector<std::string> const& keys_;
    std::vector<io::Setting> settings_;
    Index line_ = 0;
};

} // namespace
} // namespace suri::detail

namespace suri::io {

std::vector<Setting> read_config(std::string const& path, std::vector<std::string> const& keys,
                                 stencil::Ranks const& group) {
    using namespace detail;
    auto const& ranks = state_of(group);
    agree_on_file(ranks, "read_config", path);
    std::string text;
    on_root(ranks, [&] {
        text = OpenFile(path, O_RDONLY).read(most_config_bytes + 1);
        if (std::ssize(text) > most_config_bytes)
            cannot_read(path, {"it has more than ", most_config_bytes, " bytes, so it is no file of settings"});
        text = as_utf8(text, path);
        if (text.find('\0') != std::string::npos)
            cannot_read(path, {"it is no text; save it as UTF-8"});
    });
    if (ranks)
        text = text_from(*ranks, text, 0);
    return ConfigParser(path, keys).parse(text);
}

} // namespace suri::io
