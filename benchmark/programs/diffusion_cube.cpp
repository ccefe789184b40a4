// diffusion_cube N [plain]: diffusion at N³ in a process of its own, for its peak memory; or just two bare arrays.
#include "../solver.hpp"

#include <string>

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): the benchmark reports any failure
    long const n = std::stol(argv[1]);
    if (argc > 2) {
        plain::Array<double> const first(n * n * n, 1.0);
        plain::Array<double> const second(n * n * n, 2.0);
        return first.data()[argc] < second.data()[argc] ? 0 : 1;
    }
    auto const [field, step] = bench::make_diffusion<double, suri::AccOpenMp>(n);
    suri::stencil::run(step, 32);
    return suri::stencil::min(field) >= 1 ? 0 : 1;
}
