#include "progress.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

#include <unistd.h>

namespace suri::detail {

Progress::Progress(bool shown, Index steps, double bytes_per_step)
    : shown_(shown), terminal_(isatty(STDERR_FILENO) != 0), steps_(steps), bytes_per_step_(bytes_per_step) {}

Progress::~Progress() {
    if (line_is_open_)
        std::fputc('\n', stderr);
}

void Progress::show(Index done, double elapsed, double seconds_per_step, double pace, bool is_last) {
    bool const is_due = elapsed >= next_line_ || is_last || (terminal_ && !line_is_open_);
    if (!shown_ || !is_due)
        return;
    next_line_ = elapsed + (terminal_ ? 0.1 : std::clamp(elapsed / 4, 0.9, 60.0));

    std::string bar;
    if (terminal_) {
        constexpr std::size_t width = 20;
        bar.assign(static_cast<std::size_t>(width * static_cast<double>(done) / static_cast<double>(steps_)), '#');
        bar.resize(width, '.');
        bar.insert(0, "\r[") += "] ";
    }
    char speed[48] = "";
    if (bytes_per_step_ > 0 && seconds_per_step > 0)
        std::snprintf(speed, sizeof speed, ", T_eff %.1f GB/s", bytes_per_step_ / seconds_per_step / 1e9);
    char left[48] = "";
    if (auto const seconds = std::llround(std::min(pace * static_cast<double>(steps_ - done), 1e12)); !is_last)
        std::snprintf(left, sizeof left, ", ETA %lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
    std::fprintf(stderr, "%sstep %lld of %lld%s%s%s", bar.c_str(), static_cast<long long>(done),
                 static_cast<long long>(steps_), speed, left, terminal_ ? "\033[K" : "\n");
    line_is_open_ = terminal_;
}

} // namespace suri::detail
