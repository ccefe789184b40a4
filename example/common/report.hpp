#pragma once

#include "options.hpp"

#include <suri/runtime/backend.hpp>

namespace example {

/// Prints results as they come, and with `--json`, all of them again in the last line.
class Report {
public:
    /// Prints what is about to run, and where.
    Report(About const& about, Options const& options, suri::DeviceProperties const& device);

    void add(std::string const& name, double value);
    void add(std::string const& name, std::string_view text);
    void add_count(std::string const& name, std::int64_t count);
    void add_speed(double seconds_per_step, double bytes_per_step, double bandwidth);
    void finish() const;

private:
    void record(std::string const& name, std::string const& json);

    bool wants_json_;
    std::string json_;
};

} // namespace example
