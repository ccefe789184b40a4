#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <cmath>
#include <set>

#include <omp.h>

namespace test {
namespace {

using Acc = suri::AccOpenMp;

struct NameThread {
    void operator()(suri::Accelerator auto const& acc, auto threads) const {
        for (auto at : suri::elements(acc, threads.extents()))
            threads[at] = omp_get_thread_num();
    }
};

struct Throw {
    void operator()(suri::Accelerator auto const& acc) const {
        if (suri::index<suri::Grid, suri::Blocks>(acc)[0] == 5)
            throw suri::Error("from a kernel");
    }
};

struct Spread {
    SURI_FN constexpr void operator()(auto T, auto V) const {
        next(T) = T + 0.1 * laplace(T) * T - 0.01 * ddx(V);
        next(V) = V - 0.01 * ddx(T) / avg_x(T);
    }
};

template <class A>
auto simulate() {
    auto const grid = st::make_grid<A>(axis(67), axis(29, true), axis(23));
    auto const T = st::make_field<double>(grid, "T", st::neumann(0.01));
    auto const V = st::make_field<double>(grid, "V", st::face_x, st::dirichlet(0.1));
    st::assign(T, [](double x, double y, double z) { return 1 + 0.3 * std::sin(x + 2 * y + 3 * z); });
    st::run(st::make_step(st::stage(Spread{}, T, V)), 4);
    return std::tuple(st::gather(T), st::gather(V), st::sum(T));
}

} // namespace

TEST_CASE("a launch gives every thread about the same share") {
    omp_set_num_threads(5);
    auto const queue = suri::make_queue<Acc>();
    for (auto const extents : {suri::Vec{9000, 1, 1}, suri::Vec{20, 101, 3}, suri::Vec{3, 7, 400}}) {
        auto const threads = suri::alloc<int>(queue, extents);
        suri::launch(queue, extents, NameThread{}, threads);
        auto const all = download(queue, threads);
        std::multiset<int> const counts(all.begin(), all.end());
        for (int thread = 0; thread < 5; ++thread)
            CHECK(std::abs(static_cast<double>(5 * counts.count(thread)) / static_cast<double>(all.size()) - 1) < 0.15);
    }
}

TEST_CASE("what a kernel throws on another thread reaches the caller") {
    omp_set_num_threads(3);
    CHECK_ERROR(suri::launch(suri::make_queue<Acc>(), suri::WorkDiv<1>{.blocks = 6}, Throw{}), "from a kernel");
}

TEST_CASE("steps and sums give the serial backend's bits for any thread count") {
    auto const serial = simulate<suri::AccSerial>();
    for (int const threads : {1, 2, 3, 7, 16, 40}) {
        CAPTURE(threads);
        omp_set_num_threads(threads);
        CHECK((simulate<Acc>() == serial));
    }
}

} // namespace test
