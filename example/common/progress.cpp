#include "progress.hpp"

#include <suri/ranks/ranks.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>

#include <unistd.h>

namespace example {
namespace {

void show(std::int64_t done, std::int64_t steps, double gigabytes_per_second, bool terminal) {
    if (terminal) {
        constexpr std::size_t width = 30;
        std::string bar(static_cast<std::size_t>(width * static_cast<double>(done) / static_cast<double>(steps)), '#');
        bar.resize(width, '.');
        std::fprintf(stderr, "\r[%s] ", bar.c_str());
    }
    std::fprintf(stderr, "step %lld of %lld", static_cast<long long>(done), static_cast<long long>(steps));
    if (gigabytes_per_second > 0)
        std::fprintf(stderr, ", T_eff %.1f GB/s", gigabytes_per_second);
    std::fputs(!terminal ? "\n" : done == steps ? "\033[K\n" : "\033[K", stderr);
}

} // namespace

double run_with_progress(std::int64_t steps, double bytes_per_step, std::function<void(std::int64_t)> const& advance) {
    bool const terminal = isatty(STDERR_FILENO) != 0;
    double const interval = terminal ? 0.2 : 1;
    double per_step = std::nan("");
    double total = 0;
    for (std::int64_t done = 0; done < steps;) {
        double const wanted = done < 2 ? 1 : std::clamp(interval / per_step, 1.0, 1e9);
        std::int64_t const count = suri::stencil::from_root(std::min(static_cast<std::int64_t>(wanted), steps - done));
        auto const start = std::chrono::steady_clock::now();
        advance(count);
        double const seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        done += count;
        total += done == 1 ? 0 : seconds;
        per_step = done == 1 ? seconds : total / static_cast<double>(done - 1);
        if ((done > 2 || done == steps) && suri::stencil::is_root())
            show(done, steps, bytes_per_step / per_step / 1e9, terminal);
    }
    return per_step;
}

} // namespace example
