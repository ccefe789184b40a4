#include "support.hpp"

#include <suri/memory/copy.hpp>

namespace test::solving {

struct Unrelated {
    SURI_FN constexpr auto operator()(auto /*u*/, auto f) const { return f + 1; }
};

struct Pointwise {
    SURI_FN constexpr auto operator()(auto u, auto f) const { return 2 * u - f; }
};

TEST_CASE("bad calls of solve are refused") {
    Square const it(8);
    CHECK_ERROR(st::solve({}, Unrelated{}, it.u, it.f), "\"Unrelated\"", "does not depend on that unknown");
    CHECK_ERROR(it.solver({.tolerance = -1}), "tolerance is -1");
    CHECK_ERROR(it.solver({.tolerance = NAN}), "must be finite");
    CHECK_ERROR(it.solver({.limit = 0}), "limit is 0");
    CHECK_ERROR(it.solver({.restart = 0}), "restart is 0");
    CHECK_ERROR(it.solver({.method = st::Method::direct}), "cannot be solved directly");
    CHECK_ERROR(st::solve({}, Poisson{}, within(it.u, {{2, 2}, {2, 5}}), it.f), "nothing to solve for");
    CHECK_ERROR(st::solve({}, Poisson{}, it.f, it.u), "no boundary condition");
}

TEST_CASE("a solve that fails names the stage, the cause and the history, and keeps the guess") {
    Square const it(16, st::neumann(0));
    st::assign(it.u, bumps);
    auto const guess = st::gather(it.u);
    auto const fails = [&](st::Solve<Cpu> const& solver, std::initializer_list<char const*> phrases) {
        auto const message = error_of([&] { st::run(st::make_step(solver), 2); });
        check_message(message, {"stage \"solve of General\" in step 0", "the history of the relative residual: "});
        check_message(message, phrases);
        CHECK(!convergence(solver).converged);
        CHECK((st::gather(it.u) == guess));
    };
    fails(it.solver(), {"singular", "incompatible", "remove_mean"});
    fails(it.solver({}, {.wind = 1}), {"singular", "incompatible"});
    fails(it.solver({.limit = 2}, {.mass = 1}), {"after 2 iterations", "raise the limit"});
    fails(it.solver({.tolerance = 1e-30}, {.mass = 1}), {"and then GMRES", "rounding errors"});
    fails(it.solver({.newton_limit = 1}, {.mass = 1, .growth = 9}), {"Newton's method", "newton_limit"});
    fails(it.solver({}, {.growth = -1}), {"Newton's method did not converge"});
    fails(it.solver({}, {.mass = NAN}), {"not finite", "a number among its arguments"});

    auto const worked = it.solver({}, {.mass = 1});
    st::assign(within(it.k, {{3, 4}, {4, 5}}), NAN);
    fails(worked, {"\"k\" holds a NaN"});
    fails(it.solver({}, {.along_y = 0, .mass = 1}), {"\"k\" holds a NaN"});
    st::assign(it.k, 0);
    fails(it.solver(), {"does not depend on \"u\" at any point"});
    st::assign(it.k, 1);
    CHECK(iterations_of(worked) <= 10);

    st::assign(within(it.f, {{3, 4}, {4, 5}}), HUGE_VAL);
    CHECK_ERROR(st::run(it.solver({}, {.along_y = 0, .mass = 1})), "\"f\" holds a NaN or an infinity");
    CHECK_ERROR(st::run(st::solve({}, Pointwise{}, it.u, it.f)), "\"f\" holds a NaN or an infinity");
}

TEST_CASE("the unknown keeps its guess if the user's preconditioner throws") {
    Square const it(8);
    auto const z = st::make_field<double>(it.grid, "z");
    auto const r = st::make_field<double>(it.grid, "r");
    auto const tires = [calls = 0](auto const& queue, auto to, auto from) mutable {
        if (++calls == 3)
            throw suri::Error("tired");
        suri::copy(queue, to, from);
    };
    auto const step = st::opaque("tires", tires, uses(z, st::write), uses(r, st::read));
    st::assign(it.u, 2);
    CHECK_ERROR(st::run(it.solver({.limit = 1, .preconditioner = st::preconditioner(step, r, z)}, {.growth = 1})),
                "tired");
    CHECK(distance(it.u, [](double, double) { return 2; }) == 0);
}

TEST_CASE("a step goes on with an unconverged field only if it is asked to") {
    Square const it(16);
    auto const solver = it.solver({.tolerance = 1e-12, .limit = 2, .must_converge = false});
    st::run(solver);
    auto const first = convergence(solver);
    CHECK((!first.converged && first.iterations == 2 && first.residual < 0.01));
    st::run(solver);
    CHECK(convergence(solver).residual < 0.01 * first.residual);
}

} // namespace test::solving
