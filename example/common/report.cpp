#include "report.hpp"

#include <suri/ranks/ranks.hpp>

#include <charconv>
#include <cmath>
#include <cstdarg>
#include <cstdio>

namespace example {
namespace {

/// The shortest text that reads back as `value`. JSON has no NaN or infinity.
std::string to_json(double value) {
    char text[32];
    return std::isfinite(value) ? std::string(text, std::to_chars(text, text + sizeof text, value).ptr) : "null";
}

std::string to_json(std::string_view text) {
    std::string quoted = "\"";
    for (char const c : text) {
        if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
            char escape[8];
            std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(c));
            quoted += escape;
        } else {
            quoted += c;
        }
    }
    return quoted + '"';
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): only so does the compiler check the format
[[gnu::format(printf, 1, 2)]] void say(char const* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    if (suri::stencil::is_root())
        std::vprintf(format, arguments);
    va_end(arguments);
}

} // namespace

Report::Report(About const& about, Options const& options, suri::DeviceProperties const& device)
    : wants_json_(options.json) {
    say("%s: %lld %s, %lld steps, on %s (%s, processors: %lld)\n", about.name, static_cast<long long>(options.size),
        about.unit, static_cast<long long>(options.steps), options.backend.c_str(), std::string(device.name).c_str(),
        static_cast<long long>(device.processors));
    int const ranks = suri::stencil::rank_count();
    if (ranks > 1)
        say("ranks: %d\n", ranks);
    std::fflush(stdout);
    record("example", to_json(about.name));
    record("backend", to_json(options.backend));
    record("device", to_json(device.name));
    record("ranks", std::to_string(ranks));
    record("size", std::to_string(options.size));
    record("steps", std::to_string(options.steps));
}

void Report::add(std::string const& name, double value) {
    say("%s: %.9g\n", name.c_str(), value);
    record(name, to_json(value));
}

void Report::add(std::string const& name, std::string_view text) {
    say("%s: %s\n", name.c_str(), std::string(text).c_str());
    record(name, to_json(text));
}

void Report::add_count(std::string const& name, std::int64_t count) {
    say("%s: %lld\n", name.c_str(), static_cast<long long>(count));
    record(name, std::to_string(count));
}

void Report::add_speed(double seconds_per_step, double bytes_per_step, double bandwidth) {
    double const t_eff = bytes_per_step / seconds_per_step;
    if (std::isfinite(t_eff) && bandwidth > 0)
        say("T_eff %.1f GB/s, memory bandwidth %.1f GB/s (ratio %.2f), %.3g ms per step\n", t_eff / 1e9,
            bandwidth / 1e9, t_eff / bandwidth, seconds_per_step * 1e3);
    else if (std::isfinite(t_eff))
        say("T_eff %.1f GB/s, %.3g ms per step\n", t_eff / 1e9, seconds_per_step * 1e3);
    record("seconds_per_step", to_json(seconds_per_step));
    record("t_eff_gbs", to_json(t_eff / 1e9));
    record("bandwidth_gbs", to_json(bandwidth / 1e9));
}

void Report::finish() const {
    if (wants_json_)
        say("{%s}\n", json_.c_str());
}

void Report::record(std::string const& name, std::string const& json) {
    json_ += (json_.empty() ? "" : ", ") + to_json(name) + ": " + json;
}

} // namespace example
