// Traps, flushing and rounding: what the calling thread has set holds on all threads, and for kept results only.
#include <support/accelerators.hpp>
#include <support/child.hpp>
#include <support/model.hpp>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <csignal>

namespace test {
namespace {

struct Halve {
    SURI_FN constexpr void operator()(auto p) const { next(p) = 0.5 * p; }
};

struct Move {
    SURI_FN constexpr void operator()(auto p) const { next(p) = p(0, 1); }
};

struct DivideEach {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto values, float by) const {
        suri::sync_block(acc); // so that all threads but the first are fibers
        values[suri::index<suri::Grid, suri::Threads>(acc)] /= by;
    }
};

/// Its outputs lie at two locations, so each is also computed where only the other is kept.
struct Velocity {
    SURI_FN constexpr void operator()(auto V, auto rho) const { next(V) = 1 / avg_to(V, cached(log(rho))); }
};

struct Guarded {
    SURI_FN constexpr void operator()(auto u, auto rho) const { next(u) = select(rho > 0, 1 / rho, 0) + harm_x(rho)(); }
};

struct Mask {
    SURI_FN constexpr void operator()(auto v, auto rho) const { next(v) = select(rho > 0, 1 / rho, NAN); }
};

struct Divide {
    SURI_FN constexpr void operator()(auto u, auto rho) const { next(u) = u / rho; }
};

struct Limit {
    SURI_FN constexpr void operator()(auto dt, auto speed) const {
        next(dt) = select(speed == 0, 1, 1 / speed / (speed + 1));
    }
};

constexpr float tiny = 2e-38F; // its half is subnormal

} // namespace

TEMPLATE_LIST_TEST_CASE("every thread of a kernel computes in the mode that the caller had at the launch", "",
                        Accelerators) {
    for (auto const kind : {suri::QueueKind::blocking, suri::QueueKind::asynchronous}) {
        auto const queue = suri::make_queue<TestType>(kind);
        auto const divided = [&](float value, float by) {
            auto const values = filled(queue, suri::Vec{64}, value);
            suri::launch(queue, suri::WorkDiv<1>{.blocks = 16, .threads = 4}, DivideEach{}, values, by);
            return download(queue, values);
        };
        std::vector const halves(64, tiny / 2);
        CHECK(divided(tiny, 2) == halves);
        std::vector<float> flushed;
        {
            suri::FlushToZero const flushing;
            flushed = divided(tiny, 2);
        }
        CHECK(flushed == std::vector(64, 0.0F));
        CHECK(divided(tiny, 2) == halves);

        std::fesetround(FE_DOWNWARD);
        auto const thirds = divided(1, 3);
        std::fesetround(FE_TONEAREST);
        CHECK(thirds == std::vector(64, 0x1.555554p-2F));
    }
}

TEST_CASE("flush_to_zero holds for one run, on any schedule, and leaves sums exact") {
    auto const p = st::make_field<float>(st::make_grid<suri::AccDefault>(axis(300), axis(300, true)), "p");
    for (st::Tiles const tiles : {st::Tiles{}, st::Tiles{2, 0, 16}}) {
        auto const after = [&](auto functor, float value, bool flushes) {
            st::assign(p, value);
            st::run(st::make_step(st::stage(functor, p)), 2, {.tiles = tiles, .flush_to_zero = flushes});
            return st::gather(p);
        };
        CHECK((after(Halve{}, tiny, true) == std::vector(90'000, 0.0F)));
        CHECK((after(Halve{}, tiny, false) == std::vector(90'000, tiny / 2 / 2)));
        CHECK((after(Move{}, tiny / 2, true) == std::vector(90'000, tiny / 2)));
    }
    double total = 0;
    {
        suri::FlushToZero const flushing;
        total = st::sum(p);
    }
    CHECK(total == 90'000 * double{tiny / 2});
}

#if defined(__x86_64__) && defined(__GLIBC__) // few other processors can trap
namespace {

constexpr int harmful = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

/// Calls `work(grid, u, rho)` with traps on. Both fields hold 2, and have zeros beyond their walls.
template <class Acc>
Ending with_traps(auto const& work) {
    return in_child_process([&] {
        feenableexcept(harmful);
        auto const grid = st::make_grid<Acc>(axis(13), axis(5));
        auto const u = st::make_field<double>(grid, "u");
        auto const rho = st::make_field<double>(grid, "rho", st::even());
        st::assign(u, 2);
        st::assign(rho, 2);
        work(grid, u, rho);
        std::printf("max %g, traps %s", st::max(u), fegetexcept() == harmful ? "on" : "off");
    });
}

using OneThread = boost::mp11::mp_list<suri::AccSerial, suri::AccFibers>; // OpenMP's threads do not survive a fork

} // namespace

TEMPLATE_LIST_TEST_CASE("what is computed but not kept raises no trap", "", OneThread) {
    auto const ending = with_traps<TestType>([](auto const& grid, auto const& u, auto const& rho) {
        auto const V = st::make_vector_field<double>(grid, "V", st::faces, st::dirichlet(0.0));
        auto const step = st::make_step(st::stage(Velocity{}, V, rho), st::stage(Divide{}, u, rho),
                                        st::stage(Limit{}, st::make_scalar(grid, "dt"), st::make_scalar(grid, "v")));
        st::explanation(step);
        st::run(step, 2);
        st::run(step, 2, {.tiles = {.steps = 2, .y = 2}});
        st::assign(within(rho, {{3, 1}, {4, 2}}), 0);
        st::run(st::stage(Guarded{}, within(u, {{3, 1}, {4, 2}}), rho));
        st::run(st::stage(Mask{}, st::make_field<double>(grid, "masked"), rho));
    });
    CHECK(ending.signal == 0);
    CHECK(ending.output == "max 0.125, traps on");
}

TEST_CASE("a result that is kept still traps, and is named") {
    auto const dividing = [](double top, double bottom, bool reduces) {
        return with_traps<suri::AccSerial>([&](auto const& grid, auto const& u, auto const& rho) {
            st::assign(within(u, {{12, 3}, {13, 4}}), top);
            st::assign(within(rho, {{12, 3}, {13, 4}}), bottom);
            if (reduces)
                st::max_of([](auto a, auto b) { return a / b; }, u, rho);
            else
                st::run(st::stage(Divide{}, u, rho));
            st::run(st::stage(Limit{}, st::make_scalar(grid, "dt"), st::make_scalar(grid, "v", -1)));
        });
    };
    for (auto const& [top, bottom] : {std::pair(1.0, 0.0), std::pair(0.0, 0.0), std::pair(1e300, 1e-300)}) {
        auto const ending = dividing(top, bottom, false);
        CHECK(ending.signal == SIGFPE);
        check_message(ending.output, {"stage \"Divide\"", "point {12, 3} of \"u\""});
        check_message(dividing(top, bottom, true).output, {"gives to a reduction"});
    }
    // A NaN that was there before passes quietly, as far as the last stage.
    auto const ending = dividing(NAN, 1, false);
    CHECK(ending.signal == SIGFPE);
    check_message(ending.output, {"stage \"Limit\"", "scalar \"dt\""});
}
#endif

} // namespace test
