// Multiplies two random matrices with the kernel in dgemm.hpp, and checks that (A B) v = A (B v) for a random v.
#include "dgemm.hpp"

#include "common/example.hpp"

#include <suri/random.hpp>

struct Randomise {
    SURI_FN void operator()(suri::Accelerator auto const& acc, int seed, auto matrix) const {
        suri::elements(acc, matrix.extents(), [&](auto at) {
            suri::Philox random(seed, at[0], at[1]);
            matrix[at] = suri::uniform(random) - 0.5;
        });
    }
};

static std::vector<double> times(auto const& queue, auto const& matrix, std::vector<double> const& vector) {
    std::vector<double> host(vector.size() * vector.size());
    suri::copy(queue, host, matrix);
    suri::wait(queue);
    std::vector<double> result(vector.size());
    for (std::size_t i = 0; i < host.size(); ++i)
        result[i % vector.size()] += host[i] * vector[i / vector.size()];
    return result;
}

constexpr auto simulate = [](auto const& queue, example::Run& run) {
    auto a = suri::alloc<double>(queue, run.size, run.size);
    auto b = suri::alloc<double>(queue, run.size, run.size);
    auto c = suri::alloc<double>(queue, run.size, run.size);
    suri::launch(queue, a.extents(), Randomise{}, 1, a);
    suri::launch(queue, b.extents(), Randomise{}, 2, b);
    suri::fill(queue, c, 0);

    double const seconds = run.repeat(queue, [&] { example::multiply(queue, a, b, c); });

    std::vector<double> v(static_cast<std::size_t>(run.size));
    suri::Philox random(3);
    for (double& value : v)
        value = suri::normal(random);
    auto const found = times(queue, c, v);
    auto const expected = times(queue, a, times(queue, b, v));
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < v.size(); ++i) {
        error = suri::hypot(error, found[i] - expected[i]);
        size = suri::hypot(size, expected[i]);
    }
    run.report("relative_error", error / size);
    run.report("gflops", 2e-9 * suri::pow(static_cast<double>(run.size), 3) / seconds);
};

int main(int argc, char** argv) {
    return example::main(argc, argv, {"dgemm", "A tiled product of square matrices", "rows", 1024, 5}, simulate);
}
