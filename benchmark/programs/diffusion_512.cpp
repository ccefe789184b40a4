// A few steps of diffusion at 512³ in a process of their own, for its peak memory: with "plain", in two bare arrays.
#include "../solver.hpp"

#include <string_view>

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): the benchmark reports any failure
    constexpr long n = 512;
    if (argc > 1 && std::string_view(argv[1]) == "plain") {
        plain::Array<double> const first(n * n * n, 1.0);
        plain::Array<double> const second(n * n * n, 2.0);
        return first.data()[argc] < second.data()[argc] ? 0 : 1;
    }
    auto const [field, step] = bench::make_diffusion<double, suri::AccOpenMp>(n);
    suri::stencil::run(step, 3);
    return suri::stencil::min(field) >= 1 ? 0 : 1;
}
