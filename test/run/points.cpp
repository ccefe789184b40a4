#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <cmath>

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
