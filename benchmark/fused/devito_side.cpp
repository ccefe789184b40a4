// devito_side CASE: Suri's side of devito_peer.py. For each line that it reads, it runs 32 steps and prints their
// seconds and the middle cell.
#include "cases.hpp"

#include <chrono>
#include <cstdio>

namespace {

void serve(auto const& problem) {
    while (std::getchar() != EOF) {
        auto const start = std::chrono::steady_clock::now();
        suri::stencil::run(problem.second, bench::peer_steps);
        double const seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        std::printf("%g %.17g\n", seconds, bench::middle_of(problem.first));
        std::fflush(stdout);
    }
}

} // namespace

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape)
    if (argc > 1 && std::string_view(argv[1]) == "acoustic")
        serve(bench::make_acoustic<suri::AccOpenMp>(384));
    else
        serve(bench::make_diffusion<double, suri::AccOpenMp>(512));
}
