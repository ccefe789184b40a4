#include "settings.hpp"

#include <suri/core/error.hpp>

#include <cmath>
#include <cstdlib>

namespace suri::detail::port {
namespace {

std::optional<double> number_in_env(char const* variable, double greatest, char const* advice) {
    char const* const text = std::getenv(variable);
    if (text == nullptr || *text == '\0')
        return {};
    char* end = nullptr;
    double const number = std::strtod(text, &end);
    if (*end != '\0' || std::isnan(number) || number < 0 || number > greatest)
        fail({variable, " is \"", text, "\"; set it to ", advice});
    return number;
}

bool switch_in_env(char const* variable, bool otherwise) {
    return number_in_env(variable, 1, "0 or 1").value_or(otherwise) != 0;
}

Settings read_settings() {
    Settings read{.fuses = switch_in_env("SURI_PORT_FUSE", true),
                  .clocks_wait = switch_in_env("SURI_PORT_CLOCKS_WAIT", true),
                  .prints_statistics = switch_in_env("SURI_PORT_STATISTICS", false)};
    if (auto const number = number_in_env("SURI_PORT_VERIFY", 1, "0, 1, or a tolerance such as 1e-12"); number > 0)
        read.tolerance = number == 1 ? 0 : number;
    if (auto const bytes = number_in_env("SURI_PORT_CACHE_BYTES", 1e12, "a number of bytes"))
        read.cache_bytes = static_cast<Index>(*bytes);
    return read;
}

} // namespace

Settings const& settings() {
    static Settings const read = read_settings();
    return read;
}

} // namespace suri::detail::port
