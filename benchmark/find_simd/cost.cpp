// cost LOOP OPERATIONS: runs one kind of loop for about that many operations, and prints their number and nanoseconds.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace {

using std::size_t;

constexpr size_t side = 512;

struct Arrays {
    std::vector<double> a = std::vector<double>(side * side, 1);
    std::vector<double> b = a;
    std::vector<double> c = a;
    std::vector<float> x = std::vector<float>(2048, 1);
    std::vector<float> y = x;
    std::vector<size_t> indices = std::vector<size_t>(side * side);
    bool is_verbose = false;
};

// Each of these returns how many operations it has made.

size_t axpy_in_cache(Arrays& d) {
    for (size_t i = 0; i < d.x.size(); ++i)
        d.y[i] = 0.5F * d.y[i] + d.x[i];
    return 2 * d.x.size();
}

size_t jacobi(Arrays& d) {
    for (size_t j = 1; j < side - 1; ++j)
        for (size_t i = j * side + 1; i < (j + 1) * side - 1; ++i)
            d.b[i] = 0.25 * (d.a[i - 1] + d.a[i + 1] + d.a[i - side] + d.a[i + side]);
    d.a.swap(d.b);
    return 4 * (side - 2) * (side - 2);
}

size_t gauss_seidel(Arrays& d) {
    for (size_t j = 1; j < side - 1; ++j)
        for (size_t i = j * side + 1; i < (j + 1) * side - 1; ++i)
            d.a[i] = 0.25 * (d.a[i - 1] + d.a[i + 1] + d.a[i - side] + d.a[i + side]);
    return 4 * (side - 2) * (side - 2);
}

size_t dot_product(Arrays& d) {
    double sum = 0;
    for (size_t i = 0; i < d.a.size(); ++i)
        sum += d.a[i] * d.b[i];
    d.c[0] = sum;
    return 2 * d.a.size();
}

size_t gather(Arrays& d) {
    for (size_t i = 0; i < d.a.size(); ++i)
        d.c[i] = d.a[d.indices[i]] * d.b[i];
    return d.a.size();
}

size_t small_matrices(Arrays& d) {
    size_t const count = 1024;
    for (size_t m = 0; m < 9 * count; m += 9) {
        for (size_t i = 0; i < 3; ++i) {
            for (size_t j = 0; j < 3; ++j) {
                double sum = 0;
                for (size_t k = 0; k < 3; ++k)
                    sum += d.a[m + 3 * i + k] * d.b[m + 3 * k + j];
                d.c[m + 3 * i + j] = sum;
            }
        }
    }
    return 54 * count;
}

[[gnu::noinline]] double relax(double value, double target) {
    return 0.5 * (value + target);
}

size_t calls(Arrays& d) {
    for (size_t i = 0; i < d.a.size(); ++i)
        d.a[i] = relax(d.a[i], d.b[i]);
    return 2 * d.a.size();
}

size_t rare_call(Arrays& d) {
    for (size_t i = 0; i < d.x.size(); ++i) {
        d.y[i] = 0.5F * d.y[i] + d.x[i];
        if (d.is_verbose)
            std::printf("%zu\n", i);
    }
    return 2 * d.x.size();
}

size_t integers(Arrays& d) {
    for (size_t& index : d.indices)
        index = (index + 7) % (side * side);
    return d.indices.size();
}

} // namespace

int main(int argc, char** argv) {
    std::map<std::string, size_t (*)(Arrays&)> const loops{{"axpy_in_cache", axpy_in_cache},
                                                           {"jacobi", jacobi},
                                                           {"gauss_seidel", gauss_seidel},
                                                           {"dot_product", dot_product},
                                                           {"gather", gather},
                                                           {"small_matrices", small_matrices},
                                                           {"calls", calls},
                                                           {"rare_call", rare_call},
                                                           {"integers", integers}};
    if (argc != 3 || !loops.contains(argv[1]))
        return 2;
    Arrays arrays;
    for (size_t i = 0; i < arrays.indices.size(); ++i)
        arrays.indices[i] = i * i * 2654435761 % 1000003 % arrays.indices.size();
    auto const loop = loops.find(argv[1])->second;
    size_t const wanted = std::strtoull(argv[2], nullptr, 10);

    size_t done = 0;
    auto const start = std::chrono::steady_clock::now();
    while (done < wanted)
        done += loop(arrays);
    std::chrono::nanoseconds const time = std::chrono::steady_clock::now() - start;
    std::printf("%zu %lld\n", done, static_cast<long long>(time.count()));
}
