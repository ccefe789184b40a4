// The baseline for compile times.
#include <vector>

int main() {
    std::vector<double> const x(1'000'003, 1.0);
    std::vector<double> y(x.size(), 3.0);
#pragma omp parallel for
    for (std::size_t i = 0; i < x.size(); ++i)
        y[i] += 2 * x[i];
    return y.back() == 5.0 ? 0 : 1;
}
