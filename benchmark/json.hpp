// Timing the examples, by what they report themselves.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

namespace bench {

/// The last line of a shell command's output, unless it fails.
inline std::optional<std::string> last_line_of(std::string const& command) {
    auto* const pipe = popen(command.c_str(), "r"); // NOLINT(bugprone-command-processor)
    if (pipe == nullptr)
        return {};
    std::string last;
    for (char line[4096]; std::fgets(line, sizeof line, pipe) != nullptr;)
        last = line;
    return pclose(pipe) == 0 ? std::optional(last) : std::nullopt;
}

inline std::optional<double> number_in(std::string const& json, std::string const& key) {
    auto const at = json.find('"' + key + "\": ");
    if (at == std::string::npos)
        return {};
    char const* const start = json.c_str() + at + key.size() + 4;
    char* end = nullptr;
    double const number = std::strtod(start, &end);
    return end == start ? std::nullopt : std::optional(number);
}

} // namespace bench
