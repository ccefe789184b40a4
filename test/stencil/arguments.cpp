#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <algorithm>
#include <cmath>

namespace test {

using Values = std::vector<double>;

template <class Field>
struct Mixture {
    Field total;
    std::array<Field, 2> species;
};

template <class T>
struct Reaction {
    T rate;
    std::array<T, 2> weights;
};

struct React {
    SURI_FN constexpr void operator()(auto mixture, auto reaction) const {
        auto total = 0 * mixture.total();
        for (std::size_t i = 0; i < 2; ++i) {
            next(mixture.species[i]) = reaction.rate * mixture.species[1 - i](1);
            total += reaction.weights[i] * mixture.species[i];
        }
        next(mixture.total) = total;
    }
};

TEMPLATE_LIST_TEST_CASE("structs and arrays of fields and of numbers keep their names and order", "", Accelerators) {
    auto const grid = st::make_grid<TestType>(axis(2, true));
    auto const make = [&] { return st::make_field<double>(grid, "f"); };
    Mixture<decltype(make())> const mixture{make(), {make(), make()}};
    st::scatter(mixture.species[0], {1, 2});
    st::scatter(mixture.species[1], {3, 4});
    st::run(st::stage(React{}, mixture, Reaction<double>{2, {10, 100}}));
    CHECK(st::gather(mixture.total) == Values{310, 420});
    CHECK(st::gather(mixture.species[0]) == Values{8, 6});
    CHECK(st::gather(mixture.species[1]) == Values{4, 2});
}

struct Grow {
    SURI_FN constexpr void operator()(auto T, auto by) const { next(T) = T + by; }
};

struct Swap {
    SURI_FN constexpr void operator()(auto a, auto b) const {
        next(a) = b;
        next(b) = 2 * a;
    }
};

TEMPLATE_LIST_TEST_CASE("a step sees what the host and its own stages put in a scalar", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(2));
    auto const T = st::make_field<double>(grid, "T");
    auto const a = st::make_scalar(grid, "a", 1);
    auto const b = st::make_scalar(grid, "b", 10);
    auto const step = st::make_step(st::stage(Grow{}, T, a), st::stage(Swap{}, a, b));
    st::run(step, 3);
    CHECK(st::gather(T) == Values{13, 13});
    CHECK(st::value(b) == 4);
    st::assign(a, 100);
    st::run(step);
    CHECK(st::max(T) == 113);
    CHECK_ERROR(st::stage(Swap{}, a, a), "\"Swap\" writes \"a\" twice");
    CHECK_ERROR(st::stage(Grow{}, T, st::make_scalar(st::make_grid<TestType>(axis(2)), "c")), "\"T\" and \"c\"");
}

struct Stamp {
    SURI_FN constexpr void operator()(auto where, auto when, auto r, auto i, auto t, auto n) const {
        next(where) = r.x + 100 * r.y(0, 1) + select((i.x + i.y) % 2 == 0, 1000, 0);
        next(when) = (t - 1e9) + 10 * (n - (Index{1} << 40));
    }
};

TEMPLATE_LIST_TEST_CASE("a float stage gets positions, and times and whole numbers that no float holds", "",
                        Accelerators) {
    auto const grid = st::make_grid<TestType>(st::Axis{.cells = 37, .length = 74, .origin = -4}, axis(3));
    auto const where = st::make_field<float>(grid, "where", st::face_x);
    auto const when = st::make_field<float>(grid, "when");
    st::set_clock(grid, 1e9, Index{1} << 40);
    st::run(st::make_step(st::stage(Stamp{}, where, when, st::position(st::face_x), st::point_index, st::current_time,
                                    st::step_number),
                          st::tick(grid, 0.25)),
            3);
    CHECK(st::gather(where) == tabulate(Index{38} * 3, [](Index point) {
              auto const [i, j] = position_of(point, suri::Vec{38, 3});
              return static_cast<float>(2 * i - 4 + 100 * j + 150 + ((i + j) % 2 == 0 ? 1000 : 0));
          }));
    CHECK(st::gather(when) == std::vector<float>(std::size_t{37} * 3, 20.5));
    CHECK(st::current_time(grid) == 1e9 + 0.75);
    CHECK(st::step_number(grid) == (Index{1} << 40) + 3);
    CHECK_ERROR(st::set_clock(grid, NAN), "time nan");
}

struct Classify {
    SURI_FN constexpr void operator()(auto T, auto label, auto mask, auto fine) const {
        next(T) = select((whole(mask) & 2) != 0, T + fine, mask(1));
        next(label) = whole(label) / 2 + whole(mask);
    }
};

TEMPLATE_LIST_TEST_CASE("masks, labels, floats and doubles share a stage", "", Accelerators) {
    constexpr Index n = 43;
    auto const grid = st::make_grid<TestType>(axis(n));
    auto const T = st::make_field<float>(grid, "T");
    auto const fine = st::make_field<double>(grid, "fine");
    auto const label = st::make_field<std::int32_t>(grid, "label");
    auto const mask = st::make_field<std::uint8_t>(grid, "mask", st::outside(255));
    st::assign(T, -1);
    st::assign(fine, 1 + 0x1p-40);
    st::assign(label, -2'000'000'003);
    st::assign(mask, [](double x) { return 5 * std::floor(x); });
    st::run(st::stage(Classify{}, T, label, mask, fine));
    CHECK(st::gather(T) == tabulate(n, [](Index i) {
              return (5 * i & 2) != 0 ? 0x1p-40F : static_cast<float>(i + 1 < n ? 5 * i + 5 : 255);
          }));
    CHECK(st::gather(label) == tabulate(n, [](Index i) { return static_cast<std::int32_t>(5 * i - 1'000'000'001); }));
    CHECK(st::sum(mask) == 5.0 * n * (n - 1) / 2);
}

struct Count {
    SURI_FN constexpr void operator()(auto count, auto T) const { next(count) = whole(count(1)) + whole(T); }
};

TEMPLATE_LIST_TEST_CASE("a 32-bit integer keeps its last digit beside a float field", "", Accelerators) {
    auto const grid = st::make_grid<TestType>(axis(3, true));
    auto const count = st::make_field<std::int32_t>(grid, "count");
    st::assign(count, 123'456'789);
    st::run(st::stage(Count{}, count, st::make_field<float>(grid, "T")));
    CHECK_ERROR(st::assign(count, 3e9), "3e+09", "\"count\"");
    CHECK(st::max(count) == 123'456'789);
}

struct Neighbours {
    SURI_FN constexpr void operator()(auto T, auto r) const { next(T) = donor_x(1, r.x)() + 10 * cached(r.x)(1); }
};

TEMPLATE_LIST_TEST_CASE("positions wrap round a periodic axis", "", Accelerators) {
    auto const T = st::make_field<double>(st::make_grid<TestType>(axis(3, true)), "T");
    st::run(st::stage(Neighbours{}, T, st::position(st::face_x)));
    CHECK(st::gather(T) == Values{10, 21, 2});
}

struct Layer {
    SURI_FN constexpr void operator()(auto T, auto x, auto z, auto yz) const { next(T) = x(1, 5, 5) + ddz(z) * yz; }
};

TEMPLATE_LIST_TEST_CASE("profiles and slabs spread along the axes that they lack", "", Accelerators) {
    Position const n{19, 6, 7};
    auto const grid = st::make_grid<TestType>(axis(n[0], true), axis(n[1]), axis(n[2]));
    auto const T = st::make_field<double>(grid, "T");
    auto const x = st::make_field<float>(grid, "x", st::along_x);
    auto const z = st::make_field<double>(grid, "z", st::along_z(st::face_z));
    auto const yz = st::make_field<double>(grid, "yz", st::along_yz);
    st::assign(x, [](double at) { return at; });
    st::assign(z, [](double at) { return at * at; });
    st::assign(yz, [](double y, double at) { return 100 * y + 2 * at; });
    CHECK(extents(z) == Position{1, 1, 8});
    st::run(st::stage(Layer{}, T, x, z, yz));
    CHECK(st::gather(T) == tabulate(product(n), [&](Index point) {
              auto const [i, j, k] = position_of(point, n);
              return static_cast<double>((i + 1) % n[0] + (2 * k + 1) * (100 * j + 51 + 2 * k)) + 0.5;
          }));
}

#if !SURI_GPU_COMPILER
TEST_CASE("a profile costs no more memory than its axis") {
    auto const grid = st::make_grid<AccMockGpu>(axis(1000), axis(1000), axis(1000));
    Index const before = MockApi::state.bytes_in_use;
    auto const x = st::make_field<double>(grid, "x", st::along_x);
    auto const z = st::make_field<double>(grid, "z", st::along_z);
    CHECK(MockApi::state.bytes_in_use - before < 100'000);
}
#endif

struct Drift {
    SURI_FN constexpr void operator()(auto a, auto b) const {
        next(a) = a(-1, 1) + 1;
        next(b) = b + a;
    }
};

TEMPLATE_LIST_TEST_CASE("each output keeps to its region, and needs no condition where that has no ghosts", "",
                        Accelerators) {
    std::mt19937 random(3);
    std::vector const axes{axis(41), axis(9)};
    auto const grid = st::make_grid<TestType>(axes[0], axes[1]);
    for (int trial = 0; trial < 12; ++trial) {
        auto const box = [&] {
            auto const draw = [&](Index below) { return static_cast<Index>(random()) % below; };
            suri::Vec const lo{1 + draw(20), draw(4)};
            return suri::Box<2>{lo, lo + suri::Vec{draw(22), draw(6)}};
        };
        std::array const boxes{box(), box()};
        Model a(axes, -1, {});
        Model b(axes, -1, {});
        a.randomise(random);
        auto const A = a.to_field<double>(grid);
        auto const B = b.to_field<double>(grid);
        st::run(st::make_step(st::stage(Drift{}, within(A, boxes[0]), within(B, boxes[1]))), 3);
        for (int step = 0; step < 3; ++step) {
            b.update([&](Index i, Index j, Index) { return b(i, j) + (boxes[1].contains({i, j}) ? a(i, j) : 0); });
            a.update(
                [&](Index i, Index j, Index) { return boxes[0].contains({i, j}) ? a(i - 1, j + 1) + 1 : a(i, j); });
        }
        CAPTURE(trial);
        REQUIRE(st::gather(A) == a.points());
        REQUIRE(st::gather(B) == b.points());
    }
}

TEMPLATE_LIST_TEST_CASE("scatter, assign and gather keep to a region", "", AcceleratorsAndMock) {
    auto const V = st::make_field<double>(st::make_grid<TestType>(axis(3), axis(3)), "V", st::face_x);
    Values const all{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    st::scatter(V, all);
    CHECK(st::gather(inner(V)) == Values{6, 7});
    CHECK_ERROR(st::scatter(inner(V), all), "\"V\"", "12 values", "{2, 1}");
    CHECK_ERROR(within(V, {{0, 0}, {5, 1}}), "\"V\"", "{4, 3}");
    CHECK(extents(inner(V, 0)) == suri::Vec{4, 3});
    CHECK_ERROR(inner(V, {0, 2}), "\"V\" has 3 points along y");
    CHECK(st::gather(V) == all);
    st::scatter(inner(V), {0, -1});
    st::assign(within(V, {{3, 0}, {4, 2}}), [](double, double y) { return y; });
    CHECK(st::gather(V) == Values{1, 2, 3, 0.5, 5, 0, -1, 1.5, 9, 10, 11, 12});
}

template <bool Cached>
struct Spread {
    SURI_FN constexpr void operator()(auto T, auto greatest, auto k) const {
        auto const keep = [](auto term) {
            if constexpr (Cached)
                return cached(term);
            else
                return term;
        };
        auto const flux = keep(avg_to(grad(T), k * T * T) * grad(T));
        next(T) = T + 0.01 * div(flux);
        next(greatest) = avg_x(flux.x);
    }
};

template <class T>
void check_cached(auto const& grid) {
    auto const result = [&](auto spread) {
        auto const field = st::make_field<T>(grid, "T", st::neumann(0.5));
        auto const greatest = st::make_scalar(grid, "greatest");
        st::assign(field, [](auto... x) { return (std::sin(x) + ...); });
        st::run(st::make_step(st::stage(spread, field, st::max_over(field).into(greatest), 2)), 2);
        return std::pair(st::gather(field), st::value(greatest));
    };
    auto const [values, greatest] = result(Spread<true>{});
    auto const [expected, expected_greatest] = result(Spread<false>{});
    double const tolerance = 50 * std::numeric_limits<T>::epsilon();
    CHECK(std::abs(greatest / expected_greatest - 1) < tolerance);
    CHECK(std::ranges::equal(values, expected, [&](double a, double b) { return std::abs(a - b) < tolerance; }));
}

TEMPLATE_LIST_TEST_CASE("caching a term changes no more than rounding, across the edges of chunks", "", Accelerators) {
    check_cached<double>(st::make_grid<TestType>(axis(531), axis(37, true)));
    check_cached<float>(st::make_grid<TestType>(axis(21, true), axis(45), axis(11)));
}

} // namespace test
