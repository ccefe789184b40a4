// c = a + b: buffers, a kernel, a launch, and copies.
#include "common/example.hpp"

#include <numeric>

struct Add {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto a, auto b, auto c) const {
        for (auto i : suri::elements(acc, c.extents()))
            c[i] = a[i] + b[i];
    }
};

constexpr auto simulate = [](auto const& queue, example::Run& run) {
    auto a = suri::alloc<double>(queue, run.size);
    auto b = suri::alloc<double>(queue, run.size);
    auto c = suri::alloc<double>(queue, run.size);
    std::vector<double> host(static_cast<std::size_t>(run.size));
    std::iota(host.begin(), host.end(), 0.0);
    suri::copy(queue, a, host);
    suri::fill(queue, b, 0.5);
    suri::fill(queue, c, 0);

    double const seconds = run.repeat(queue, [&] { suri::launch(queue, c.extents(), Add{}, a, b, c); });

    suri::copy(queue, host, c);
    suri::wait(queue);
    run.report("sum", std::accumulate(host.begin(), host.end(), 0.0));
    run.report("gbs", 24e-9 * static_cast<double>(run.size) / seconds);
};

int main(int argc, char** argv) {
    return example::main(argc, argv, {"vector_add", "The sum of two vectors", "elements", 1 << 24, 10}, simulate);
}
