#include <support/accelerators.hpp>
#include <support/child.hpp>
#include <support/model.hpp>

#include <sys/resource.h>

#include <cmath>
#include <fstream>
#include <numeric>

namespace test {

struct Pulse {
    SURI_FN constexpr auto operator()(auto number, auto r, auto t) const { return 16 * (number.x + 1) * t + r.y; }
};

struct Raise {
    SURI_FN constexpr void operator()(auto T) const { next(T) = T + 1; }
};

TEMPLATE_LIST_TEST_CASE("sources share their strength among the nearest points, and add up", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(3, true), axis(2));
    auto const T = st::make_field<float>(grid, "T");
    st::set_clock(grid, 1);
    st::run(st::sources(T, {{0.75, 1.0}, {0.0, 0.0}}, Pulse{}, st::point_index, st::position, st::current_time));
    CHECK(st::gather(T) == std::vector<float>{17 * 0.375F + 16, 17 * 0.125F, 16, 17 * 0.375F, 17 * 0.125F, 0});
}

TEMPLATE_LIST_TEST_CASE("a table gives each source one sample in each step, until it ends", "", AcceleratorsAndMock) {
    auto const V = st::make_field<double>(st::make_grid<TestType>(axis(2)), "V", st::face_x);
    auto const step = st::make_step(st::sources(V, {0.0, 2.0}, {1, 10, 2, 20}));
    st::run(step);
    CHECK(st::gather(V) == std::vector<double>{1, 0, 10});
    st::run(step, 5);
    CHECK(st::gather(V) == std::vector<double>{3, 0, 30});
}

TEMPLATE_LIST_TEST_CASE("receivers are exact for a linear field, through more steps than wait on the device", "",
                        AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(3), axis(4, false, 0.5), axis(2));
    auto const T = st::make_field<double>(grid, "T", st::edge_y);
    st::assign(T, [](double x, double y, double z) { return x + 8 * y + 64 * z; });
    auto const listen = st::receivers(T, {{1.25, 0.5, 0.125}, {3.0, 1.75, 0.0}});
    auto const step = st::make_step(listen, st::stage(Raise{}, T));
    st::run(step, 300);
    CHECK(st::traces(listen) ==
          tabulate(600, [](Index i) { return (i % 2 == 0 ? 13.25 : 17) + std::floor(static_cast<double>(i) / 2); }));
    st::clear_traces(listen);
    st::run(step);
    CHECK(st::traces(listen) == std::vector<double>{313.25, 317});
}

struct Given {
    SURI_FN constexpr auto operator()(auto value) const { return value; }
};

/// Linear interpolation between the model's points and ghosts, which lie `centre` cells from their indices.
inline double interpolated(Model const& model, suri::Vec<2, double> const& at, suri::Vec<2, double> const& centre) {
    double total = 0;
    for (Index corner = 0; corner < 4; ++corner) {
        Index const i = static_cast<Index>(std::floor(at[0] - centre[0])) + corner % 2;
        Index const j = static_cast<Index>(std::floor(at[1] - centre[1])) + corner / 2;
        total += (1 - std::abs(static_cast<double>(i) + centre[0] - at[0])) *
                 (1 - std::abs(static_cast<double>(j) + centre[1] - at[1])) * model(i, j);
    }
    return total;
}

TEMPLATE_LIST_TEST_CASE("receivers near a wall obey its condition, and sources are their transpose", "",
                        AcceleratorsAndMock) {
    std::vector const axes{axis(3), axis(2)};
    auto const grid = st::make_grid<TestType>(axes[0], axes[1]);
    auto const points =
        tabulate(13 * 9, [](Index i) { return suri::Vec<2, double>(position_of(i, suri::Vec{13, 9})) / 4.0; });
    auto const check = [&](auto location, int face, Condition const& condition) {
        suri::Vec<2, double> const centre(face == 0 ? 0 : 0.5, 0.5);
        auto const read_from = [&](Model const& model) {
            return tabulate(std::ssize(points),
                            [&](Index i) { return interpolated(model, points[static_cast<std::size_t>(i)], centre); });
        };
        std::mt19937 random(1);
        Model model(axes, face, condition);
        model.randomise(random);
        auto const value = st::make_scalar(grid, "value");
        auto const F = model.to_field<double>(grid, location);
        auto const driven =
            st::make_field<double>(grid, "driven", location,
                                   condition.kind == Condition::Kind::dirichlet ? st::dirichlet(grid, Given{}, value)
                                                                                : st::neumann(grid, Given{}, value));
        st::scatter(driven, st::gather(F));
        std::array const listeners{st::receivers(F, points), st::receivers(driven, points)};
        st::assign(value, condition.value);
        for (auto const& listen : listeners) {
            st::run(listen);
            CHECK(st::traces(listen) == read_from(model));
        }

        // What a source gives to a point is what a receiver in its place would take from that point.
        auto const strengths = tabulate(std::ssize(points), [](Index i) { return static_cast<double>(i % 7); });
        Model expected(axes, face, condition);
        expected.update([&](Index i, Index j, Index) {
            Model unit(axes, face, {condition.kind, 0});
            unit.update([&](Index x, Index y, Index) { return x == i && y == j ? 1 : 0; });
            return std::inner_product(strengths.begin(), strengths.end(), read_from(unit).begin(), 0.0);
        });
        for (auto const& field : {F, driven}) {
            st::assign(field, 0);
            st::run(st::sources(field, points, strengths));
            CHECK(st::gather(field) == expected.points());
        }
    };
    for (auto const& condition : {dirichlet(3), neumann(-2)}) {
        check(st::cell, -1, condition);
        check(st::face_x, 0, condition);
    }
}

TEMPLATE_LIST_TEST_CASE("a point that is typed on a wall lies on it", "", AcceleratorsAndMock) {
    for (auto const& [origin, length, wall] :
         {std::array{-0.3, 0.7, 0.4}, std::array{0.1, 0.7, 0.8}, std::array{4649776.2, 1200.1, 4650976.3},
          std::array{0.1 + 0.2, 1.0, 0.3}}) {
        auto const F =
            st::make_field<double>(st::make_grid<TestType>(st::Axis{49, length, origin}), "F", st::dirichlet(2.0));
        st::assign(F, 7);
        auto const listen = st::receivers(F, {wall});
        st::run(listen);
        CHECK(st::traces(listen) == std::vector{2.0});
        double const beyond = wall + (wall > origin ? 1e-12 : -1e-12) * wall;
        CHECK_ERROR(st::receivers(F, {beyond}), "outside the grid");
    }
}

#if !SURI_GPU_COMPILER
TEST_CASE("a receiver that is typed on a cell's centre needs no ghost") {
    for (Index cells = 2; cells < 40; ++cells) {
        auto const grid = st::make_grid<suri::AccSerial>(st::Axis{.cells = cells});
        std::vector array(static_cast<std::size_t>(cells), 3.0);
        auto const F = st::wrap(grid, "F", suri::View(array.data(), suri::Vec{cells}),
                                {.walls = {.x = st::dirichlet(grid, Given{}, 1.0)}});
        auto const listen = st::receivers(F, {(static_cast<double>(cells) - 0.5) / static_cast<double>(cells)});
        st::run(listen);
        CHECK(st::traces(listen) == std::vector{3.0});
        CHECK_ERROR(st::receivers(F, {1.0}), "within half a cell", "the array has none");
    }
}
#endif

#if !SURI_GPU_COMPILER && defined(NDEBUG) // a sanitizer ends the program when memory runs out
TEST_CASE("traces that outgrow the memory are named, and none is lost") {
    auto const ending = in_child_process([] {
        auto const grid = st::make_grid<suri::AccSerial>(axis(4));
        auto const T = st::make_field<double>(grid, "T");
        auto const listen = st::receivers(T, std::vector<suri::Vec<1, double>>(10'000, 0.5));
        auto const step = st::make_step(listen, st::stage(Raise{}, T));
        rlim_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        rlimit limit{pages * 4096 + (rlim_t{48} << 20U), RLIM_INFINITY};
        setrlimit(RLIMIT_AS, &limit);
        std::puts(error_of([&] { st::run(step, 1'000'000, {.tiles = {.steps = 8}}); }).c_str());
        limit.rlim_cur = RLIM_INFINITY;
        setrlimit(RLIMIT_AS, &limit);
        auto const rows = [](Index i) { return std::floor(static_cast<double>(i) / 10'000); };
        std::puts(st::traces(listen) == tabulate(st::step_number(grid) * 10'000, rows) ? "all there" : "some lost");
    });
    check_message(ending.output,
                  {"no memory left for the traces of \"T\"", "10000 receivers", "clear_traces", "all there"});
}
#endif

TEMPLATE_LIST_TEST_CASE("a point outside the grid, or a ragged table, names the field", "", AcceleratorsAndMock) {
    auto const T = st::make_field<double>(st::make_grid<TestType>(axis(3), axis(2)), "T");
    CHECK_ERROR(st::receivers(T, {{1.0, 1.0}, {1.0, 2.5}}), "receiver 1 of \"T\"", "y = 2.5", "outside the grid");
    CHECK_ERROR(st::sources(T, {{std::nan(""), 1.0}}, {1}), "source 0 of \"T\"", "x = nan");
    CHECK_ERROR(st::sources(T, {{1.0, 1.0}, {2.0, 1.0}}, {1, 2, 3}), "\"T\"", "3 samples for 2 sources");
    auto const nobody = st::receivers(T, {});
    st::run(nobody);
    CHECK(st::traces(nobody).empty());
}

} // namespace test
