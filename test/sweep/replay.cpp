// Stencils that are recorded and replayed, and those that must be called as they are written.
#include <support/catch.hpp>
#include <support/model.hpp>

#include <suri/run/begin_run.hpp>
#include <suri/run/run_stage.hpp>

#include <span>

namespace test {
namespace {

using namespace suri::detail;

#ifdef __OPTIMIZE__
constexpr bool is_optimised = true;
#else
constexpr bool is_optimised = false;
#endif

constexpr std::size_t populations = 10;

/// Moves each population by an offset of its own, and mixes in the next one. It is wide, so it stores early.
struct Stream {
    SURI_FN constexpr void operator()(auto f) const {
        for (std::size_t q = 0; q < populations; ++q)
            next(f[q]) = f[q](static_cast<int>(q % 3) - 1, static_cast<int>(q % 2)) - f[(q + 1) % populations]();
    }
};

/// Updates every field in place, so a store that came too early would reach a later read.
struct Rotate {
    SURI_FN constexpr void operator()(auto f) const {
        for (std::size_t q = 0; q < populations; ++q)
            next(f[q]) = f[(q + populations - 1) % populations] + 1;
    }
};

struct Wasteful {
    SURI_FN constexpr void operator()(auto T, auto profile, auto k) const {
        decltype(T()) sum{};
        sum = 2 * sum + 1;
        [[maybe_unused]] auto const unused = sqrt(T(5, 5));
        auto result = sum;
        for (int i = 0; i < 50; ++i)
            result = 1 * (T(1, 0) + T()) * (T() + T(1, 0)) * (k * k * profile()) + sum;
        next(T) = result;
    }
};

/// A tenth is not the same in float and in double, so the recorder cannot work this product out.
struct LiteralsAlone {
    SURI_FN constexpr void operator()(auto T) const {
        auto factor = T();
        factor = 0.1;
        next(T) = factor * factor * T(1, 0);
    }
};

/// The step number keeps invariants in double, whereas a value has the precision of the fields.
struct Truncate {
    SURI_FN constexpr void operator()(auto F, auto k, auto step) const { next(F) = 10 * whole(k()) + whole(k) + step; }
};

/// Nearly all of its operations are on numbers, and a fused multiply-add would round its weights in another way.
struct Series {
    SURI_FN constexpr void operator()(auto T, auto t) const {
        auto sum = 0 * t;
        for (int k = 1; k <= 30; ++k)
            sum += (1 - 0.1 * k) * abs(t - k);
        next(T) = T + sum;
    }
};

int factor_at_run_time = 0;

struct AsksWhenItRuns {
    SURI_FN constexpr void operator()(auto T) const {
        next(T) = (std::is_constant_evaluated() ? 2 : factor_at_run_time) * T();
    }
};

/// The standard library asks the same question, but does the same either way.
struct UsesTheLibrary {
    SURI_FN constexpr void operator()(auto T) const {
        std::array<int, 4> weights{};
        weights.fill(3);
        next(T) = std::span(weights)[1] * T();
    }
};

template <st::Location L>
constexpr st::Location location_in(st::At<L> /*at*/) {
    return L;
}

} // namespace

TEST_CASE("a program computes each value once, and what is the same along a row beforehand") {
    using S = Signature<Wasteful, 2, FieldParameter<double, st::Location::cell>,
                        FieldParameter<double, location_in(st::along_y)>, NumberParameter>;
    auto const& program = program_of<S, false>;
    // These are k, its square, the profile, their product, and the literal 1.
    CHECK(program.first_varying == 5);
    // These are two reads, their sum, its square, a product and a sum.
    CHECK(program.size - program.first_varying == 6);
}

TEST_CASE("a number is rounded to the stage's precision when it becomes a value, and no sooner") {
    auto const F = st::make_field<float>(st::make_grid<suri::AccSerial>(axis(19)), "F");
    st::run(st::stage(Truncate{}, F, 2.99999999, st::step_number));
    CHECK(st::gather(F) == std::vector(19, 32.0F));
}

TEST_CASE("a stencil that cannot be recorded is called instead, and explain says so") {
    auto const T = st::make_field<double>(st::make_grid<suri::AccSerial>(axis(21, true), axis(3)), "T");
    st::assign(T, 3);
    auto const step = st::make_step(st::stage(LiteralsAlone{}, T));
    st::run(step);
    CHECK(st::gather(T) == std::vector(63, 0.1 * 0.1 * 3));
    CHECK(st::explanation(step).find("calls its functor as written") != std::string::npos);
}

TEST_CASE("a long series of numbers is recorded") {
    auto const T = st::make_field<double>(st::make_grid<suri::AccSerial>(axis(9)), "T");
    auto const step = st::make_step(st::stage(Series{}, T, 0.0));
    st::run(step);
    CHECK(std::abs(st::max(T) - (30 * 31 / 2.0 - 0.1 * 30 * 31 * 61 / 6)) < 1e-10);
    CHECK((st::explanation(step).find("as written") == std::string::npos) == is_optimised);
}

TEST_CASE("a functor that does something else at run time than at compile time is called") {
    auto const T = st::make_field<double>(st::make_grid<suri::AccSerial>(axis(9)), "T");
    st::assign(T, 1);
    factor_at_run_time = 5;
    st::run(st::stage(AsksWhenItRuns{}, T));
    auto const step = st::make_step(st::stage(UsesTheLibrary{}, T));
    st::run(step);
    CHECK(st::gather(T) == std::vector(9, 15.0));
    CHECK((st::explanation(step).find("as written") == std::string::npos) == is_optimised);
}

TEST_CASE("wide stencils with natural loops equal a planner-free evaluation, under every use of the caches") {
    for (unsigned seed = 0; seed < 9; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        std::vector const axes{axis(3 + 11 * Index{seed}, seed % 2 == 0), axis(5, seed % 3 != 0)};
        auto const grid = st::make_grid<suri::AccSerial>(axes[0], axes[1]);
        std::vector models(populations, Model(axes, -1, neumann(1)));
        for (auto& model : models)
            model.randomise(random);
        auto const f = [&]<std::size_t... Q>(std::index_sequence<Q...>) {
            return std::array{models[Q].template to_field<double>(grid)...};
        }(std::make_index_sequence<populations>{});
        auto const step = st::make_step(st::stage(Stream{}, f), st::stage(Rotate{}, f));
        CHECK((st::explanation(step).find("as written") == std::string::npos) == is_optimised);

        auto const& plan = *state_of(step);
        begin_run(plan, "");
        for (int repeat = 0; repeat < 2; ++repeat) {
            for (auto const& planned : plan.stages)
                run_stage(kernels_of<suri::AccSerial>(), planned, {static_cast<CacheUse>(seed / 3), false, true});
            auto const old = models;
            for (std::size_t q = 0; q < populations; ++q)
                models[(q + 1) % populations].update([&](Index i, Index j, Index) {
                    return old[q](i + static_cast<Index>(q % 3) - 1, j + static_cast<Index>(q % 2)) -
                           old[(q + 1) % populations](i, j) + 1;
                });
        }
        for (std::size_t q = 0; q < populations; ++q)
            REQUIRE(st::gather(f[q]) == models[q].points());
    }
}

} // namespace test
