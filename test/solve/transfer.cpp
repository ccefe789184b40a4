#include "schemes/support.hpp"

#include <suri/solve/transfer.hpp>

#include <boost/mp11/list.hpp>

namespace test::transfer {

#if SURI_GPU_COMPILER
using Shapes = boost::mp11::mp_list<suri::AccDefault>;
#else
using Shapes = boost::mp11::mp_list<suri::AccDefault, suri::AccFibers>;
#endif

using Values = std::vector<double>;

double distance(Values const& a, Values const& b) {
    REQUIRE(a.size() == b.size());
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return std::sqrt(sum);
}

void fill_with_noise(auto const& field) {
    std::mt19937 random(1);
    Values values(static_cast<std::size_t>(product(st::extents(field))));
    for (double& value : values)
        value = static_cast<double>(random() % 1000) / 1000;
    st::scatter(field, values);
}

/// Returns the integral of a field on cells or nodes. Each node has a share of the cells at whose corners it lies.
double integral(auto const& field, auto const& cell_field, auto const& node_field) {
    auto const values = st::gather(field);
    auto const points = st::extents(field);
    auto const cells = st::extents(cell_field);
    Index const corners = field.location == st::Location::cell ? 1 : 2;
    Values faces[2];
    for (int axis = 0; axis < 2; ++axis) {
        auto& all = faces[axis] = st::coordinates(node_field, axis);
        all.resize(static_cast<std::size_t>(cells[axis] + 1), 1); // A periodic axis lacks its last face.
    }
    double sum = 0;
    for (Index j = 0; j < cells[1]; ++j) {
        for (Index i = 0; i < cells[0]; ++i) {
            double const* const x = faces[0].data() + i;
            double const* const y = faces[1].data() + j;
            for (Index corner = 0; corner < corners * corners; ++corner) {
                Index const at = (i + corner % 2) % points[0] + (j + corner / 2) % points[1] * points[0];
                sum += (x[1] - x[0]) * (y[1] - y[0]) * values[static_cast<std::size_t>(at)];
            }
        }
    }
    return sum / static_cast<double>(corners * corners);
}

TEST_CASE("a coarsened grid has the same domain, and half the cells along the named axes") {
    auto const grid = st::make_grid<Cpu>(st::Axis{.cells = 7, .length = 2, .origin = -1}, graded(8), axis(1));
    auto const coarse = st::coarsened(grid);
    CHECK(cells(coarse) == suri::Vec<3>(4, 4, 1));
    CHECK(cells(st::coarsened(grid, st::along_y)) == suri::Vec<3>(7, 4, 1));
    auto const nodes = st::make_field<double>(coarse, "nodes", st::node);
    CHECK(st::coordinates(nodes, 0) == Values{-1, -0.5, 0, 0.5, 1});
    CHECK(st::coordinates(nodes, 1) == Values{0, 0.15625, 0.375, 0.65625, 1});
}

TEMPLATE_LIST_TEST_CASE("transfers along an even axis have the textbook's weights", "", Shapes) {
    auto const grid = st::make_grid<TestType>(axis(6, true));
    auto const coarse = st::coarsened(grid);
    auto const check = [&](auto location, Values const& restricted, std::vector<float> const& prolonged) {
        auto const f = st::make_field<float>(grid, "f", location);
        auto const c = st::make_field<double>(coarse, "c", location);
        st::scatter(f, std::vector<float>{16, 0, 0, 32, 0, 64});
        st::restrict_to(c, f);
        CHECK(st::gather(c) == restricted);
        st::scatter(c, Values{4, 0, 8});
        st::prolong_to(f, c);
        CHECK(st::gather(f) == prolonged);
        st::add_prolonged(st::within(f, {{0}, {1}}), c);
        CHECK(st::gather(f)[0] == 2 * prolonged[0]);
        CHECK(st::gather(f)[1] == prolonged[1]);
    };
    check(st::cell, {8, 16, 32}, {5, 3, 1, 2, 6, 7});
    check(st::face_x, {24, 8, 24}, {4, 2, 0, 4, 8, 6});
}

TEMPLATE_LIST_TEST_CASE("prolongation is exact for a linear function", "", Shapes) {
    auto const line = [](double x, double y, double z) { return 1 + 2 * x - 3 * y + 5 * z; };
    auto const grid = st::make_grid<TestType>(axis(7), rough_axis(), axis(4));
    auto const check = [&](auto const& coarse, auto location) {
        auto const f = st::make_field<double>(grid, "f", location);
        auto const c =
            st::make_field<double>(coarse, "c", location, {.x = st::neumann(2), .others = st::extrapolate()});
        st::assign(f, line);
        auto const exact = st::gather(f);
        st::assign(f, 0);
        st::assign(c, line);
        st::prolong_to(f, c);
        CHECK(distance(st::gather(f), exact) < 1e-12);
    };
    check(st::coarsened(grid), st::cell);
    check(st::coarsened(grid), st::edge_y);
    check(st::coarsened(grid, st::along_yz), st::face_y);
}

TEST_CASE("prolongation honours the coarse field's walls, and long rows and profiles are no exception") {
    auto const grid = st::make_grid<Cpu>(st::Axis{.cells = 1201}, axis(3));
    auto const f = st::make_field<double>(grid, "f", st::along_x);
    auto const c = st::make_field<double>(st::coarsened(grid), "c", st::along_x,
                                          {.x_low = st::dirichlet(1), .x_high = st::dirichlet(3)});
    auto const line = [](double x) { return 1 + 2 * x; };
    st::assign(c, line);
    st::prolong_to(f, c);
    CHECK(deviation(f, line) < 1e-14);
    st::assign(c, 0);
    st::restrict_to(c, f);
    CHECK(deviation(c, line) < 1.0 / (1201 * 1201)); // The cells do not nest, which leaves an error of second order.
}

TEMPLATE_LIST_TEST_CASE("restriction keeps the integral on any number of cells", "", Shapes) {
    for (Index const n : {1, 2, 3, 8, 13}) {
        for (bool const periodic : {false, true}) {
            CAPTURE(n, periodic);
            Values faces;
            for (Index face = 0; face <= n + 1; ++face)
                faces.push_back(static_cast<double>(face * face) / static_cast<double>((n + 1) * (n + 1)));
            auto const y = st::stretched({.cells = n + 1, .periodic = periodic}, faces);
            auto const grid = st::make_grid<TestType>(st::Axis{.cells = n, .periodic = periodic}, y);
            auto const coarse = st::coarsened(grid);
            auto const f = st::make_field<double>(grid, "f");
            auto const c = st::make_field<double>(coarse, "c");
            auto const fn = st::make_field<double>(grid, "fn", st::node);
            auto const cn = st::make_field<double>(coarse, "cn", st::node);
            fill_with_noise(f);
            st::restrict_to(c, f);
            CHECK(integral(c, c, cn) == About(integral(f, f, fn)).within(1e-14));
            fill_with_noise(fn);
            st::restrict_to(cn, fn);
            CHECK(integral(cn, c, cn) == About(integral(fn, f, fn)).within(1e-14));
        }
    }
}

/// With no weight for `u`, this gives the residual of Poisson's equation, and otherwise a Jacobi sweep.
struct Relax {
    SURI_FN constexpr void operator()(auto out, auto u, auto f, auto of_u, auto of_residual) const {
        next(out) = of_u * u + of_residual * (f + laplace(u));
    }
};

using Plane = st::Field<double, 2, Cpu>;

struct Level {
    explicit Level(st::Grid<Cpu, 2> const& grid)
        : u(st::make_field<double>(grid, "u", st::dirichlet(0))), f(st::make_field<double>(grid, "f")),
          r(st::make_field<double>(grid, "r")), weight(0.2 * spacing(grid)[0] * spacing(grid)[1]) {}

    void smooth() const { st::run(st::make_step(st::stage(Relax{}, u, u, f, 1.0, weight)), 2, {.fused_steps = 1}); }
    void find_residual() const { st::run(st::stage(Relax{}, r, u, f, 0.0, 1.0)); }

    Plane u, f, r;
    double weight;
};

void v_cycle(Level const* level, Level const* last) {
    level->smooth();
    if (level != last) {
        level->find_residual();
        st::restrict_to(level[1].f, level->r);
        st::assign(level[1].u, 0);
        v_cycle(level + 1, last);
        st::add_prolonged(level->u, level[1].u);
    }
    level->smooth();
}

TEST_CASE("a V-cycle converges at a rate that does not depend on the number of cells") {
    for (Index const n : {16, 33, 61, 128}) {
        CAPTURE(n);
        auto grid = st::make_grid<Cpu>(st::Axis{.cells = n}, st::Axis{.cells = n});
        std::vector<Level> levels{Level(grid)};
        while (cells(grid)[0] > 1)
            levels.emplace_back(grid = st::coarsened(grid));
        fill_with_noise(levels[0].f);
        double before = 0;
        double after = 0;
        for (int cycle = 0; cycle < 8; ++cycle) {
            v_cycle(levels.data(), &levels.back());
            levels[0].find_residual();
            auto const residual = st::gather(levels[0].r);
            before = std::exchange(after, distance(residual, Values(residual.size())));
        }
        CHECK(after / before < 0.22); // Four sweeps damp the rough errors by 0.6⁴ = 0.13 at best.
    }
}

TEMPLATE_LIST_TEST_CASE("transfers read and write wrapped arrays, with their wall faces", "", Shapes) {
    auto const grid = st::make_grid<TestType>(axis(4));
    Values fine{0, 4, 8, 4, 0};
    Values coarse(3);
    auto const f = st::wrap(grid, "f", suri::View<double>(fine.data(), 5), {}, st::face_x);
    auto const c = st::wrap(st::coarsened(grid), "c", suri::View<double>(coarse.data(), 3),
                            {.walls = {.x_high = st::neumann(0)}}, st::face_x);
    st::restrict_to(c, f);
    st::fetch(c);
    CHECK(coarse == Values{2, 6, 6});
    coarse[1] = 10;
    st::mark_changed(c);
    st::add_prolonged(f, c);
    st::fetch(f);
    CHECK(fine == Values{2, 10, 18, 14, 10});
}

TEST_CASE("a transfer may run within a stage, and leaves the clock alone") {
    auto const grid = st::make_grid<Cpu>(axis(5));
    auto const f = st::make_field<double>(grid, "f");
    auto const c = st::make_field<double>(st::coarsened(grid), "c", st::even());
    auto const other = st::make_field<double>(grid, "other");
    st::assign(f, 1);
    auto const twice = [&](auto const& /*queue*/, auto /*view*/) {
        st::restrict_to(c, f);
        st::add_prolonged(f, c);
    };
    st::run(st::make_step(st::opaque("twice", twice, st::uses(other, st::read))), 3);
    CHECK(deviation(f, [](double) { return 8; }) < 1e-14);
    CHECK(suri::detail::state_of(grid)->step == 3);
    CHECK(!suri::detail::state_of(c)->provenance.is_as_set_up);
}

TEST_CASE("a transfer between unsuitable fields is an error") {
    auto const grid = st::make_grid<Cpu>(axis(8));
    auto const coarse = st::coarsened(grid);
    auto const f = st::make_field<double>(grid, "f");
    auto const c = st::make_field<double>(coarse, "c");
    CHECK_ERROR(st::restrict_to(f, c), "restrict_to", "\"f\" is the fine field", "swap them");
    CHECK_ERROR(st::prolong_to(f, f), "prolong_to", "was not coarsened from");
    CHECK_ERROR(st::restrict_to(st::make_field<double>(st::coarsened(coarse), "cc"), f), "one level at a time");
    CHECK_ERROR(st::restrict_to(st::make_box_field<double>(coarse, "b", {{0}, {2}}), f), "\"b\" exists only in a box");
    CHECK_ERROR(st::add_prolonged(f, c), "add_prolonged", "\"c\"", "low x wall", "no boundary condition");
    CHECK_NOTHROW(st::prolong_to(st::inner(f), c));
    auto const view = st::access(c, st::read);
    CHECK_ERROR(st::restrict_to(c, f), "restrict_to: \"c\"", "an access to it is open");
}

} // namespace test::transfer
