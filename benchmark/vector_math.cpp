#include "compare.hpp"

#include <suri/random.hpp>

#include <cmath>

namespace {

auto formula(auto x) {
    using std::cos, std::exp, std::log, std::pow, std::sin;
    return exp(x) + log(x) + sin(2 * x) + cos(x) + pow(x, 1.7);
}

void vector_math(benchmark::State& state) {
    using Pack = suri::Pack<double>;
    std::vector<double> given(1 << 14);
    suri::Philox random(1);
    for (double& value : given)
        value = 0.1 + 3 * suri::uniform(random);
    auto ours = given;
    auto theirs = given;
    bench::compare(
        state, bench::at_least(1),
        [&] {
            for (std::size_t i = 0; i < given.size(); i += Pack::width)
                formula(Pack::load(&given[i])).store(&ours[i]);
        },
        [&] {
            for (std::size_t i = 0; i < given.size(); ++i)
                theirs[i] = formula(given[i]);
        });
    bench::require(state, bench::agree(ours, theirs, 1e-13), "the results differ");
}

SURI_COMPARISON(vector_math, 100);

} // namespace
