#include <support/accelerators.hpp>
#include <support/model.hpp>

namespace test {

using Values = std::vector<double>;

template <int Offset>
struct Shift {
    SURI_FN constexpr void operator()(auto to, auto from) const { next(to) = from(Offset); }
};

struct Gradient {
    SURI_FN constexpr void operator()(auto V, auto P) const { next(V) = ddx(P); }
};

struct Divergence {
    SURI_FN constexpr void operator()(auto P, auto V) const { next(P) = ddx(V); }
};

struct Pair {
    SURI_FN constexpr void operator()(auto a, auto b) const {
        next(a) = a + 1;
        next(b) = 2 * b;
    }
};

struct Twice {
    SURI_FN constexpr void operator()(auto a) const {
        next(a) = 1;
        next(a) = 2;
    }
};

/// 3, 4, 5, ... on an axis of unit cells.
auto counting(auto const& grid, st::Boundary const& boundary = {}) {
    auto const field = st::make_field<double>(grid, "T", boundary);
    st::assign(field, [](double x) { return x + 2.5; });
    return field;
}

template <int Offset>
Values shifted(auto const& grid, st::Boundary const& boundary = {}) {
    auto const field = counting(grid, boundary);
    st::run(st::make_step(st::stage(Shift<Offset>{}, field, field)));
    return st::gather(field);
}

TEMPLATE_LIST_TEST_CASE("ghosts wrap or mirror, and a field passed twice is read before it is written", "",
                        AcceleratorsAndMock) {
    auto const ring = st::make_grid<TestType>(axis(4, true));
    auto const walled = st::make_grid<TestType>(axis(4));
    CHECK(shifted<-2>(ring) == Values{5, 6, 3, 4});
    CHECK(shifted<2>(ring) == Values{5, 6, 3, 4});
    CHECK(shifted<-2>(walled, st::neumann(0)) == Values{4, 3, 3, 4});
    CHECK(shifted<-2>(walled, st::neumann(1)) == Values{1, 2, 3, 4});
    CHECK(shifted<2>(walled, st::neumann(1)) == Values{5, 6, 7, 8});
    CHECK(shifted<2>(walled, st::dirichlet(10)) == Values{5, 6, 14, 15});
}

TEMPLATE_LIST_TEST_CASE("without a condition, a stage computes the wall faces", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(4));
    auto const P = counting(grid, st::dirichlet(0));
    auto const V = st::make_field<double>(grid, "V", st::face_x);
    st::run(st::make_step(st::stage(Gradient{}, V, P), st::stage(Divergence{}, P, V)));
    CHECK(st::gather(V) == Values{6, 1, 1, 1, -12});
    CHECK(st::gather(P) == Values{-5, 0, 0, -13});
}

TEMPLATE_LIST_TEST_CASE("outputs at different locations each keep to their own points", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(2));
    auto const cells = counting(grid);
    auto const faces = st::make_field<double>(grid, "faces", st::face_x);
    st::assign(faces, 1);
    st::run(st::make_step(st::stage(Pair{}, cells, faces)), 3);
    CHECK(st::gather(cells) == Values{6, 7});
    CHECK(st::gather(faces) == Values{8, 8, 8});
}

TEMPLATE_LIST_TEST_CASE("a step sees an assignment between runs, and outlives its fields' handles", "",
                        AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(3, true));
    auto const T = counting(grid);
    auto const rotate = st::make_step(st::stage(Shift<2>{}, T, T));
    auto const restore = st::make_step(st::stage(Shift<2>{}, T, counting(grid)));
    st::run(rotate);
    st::assign(T, [](double x) { return 2 * x; });
    st::run(rotate);
    CHECK(st::gather(T) == Values{5, 1, 3});
    st::run(restore);
    CHECK(st::gather(T) == Values{5, 3, 4});
}

TEMPLATE_LIST_TEST_CASE("a grid with no cells, or a run of no steps, does nothing", "", AcceleratorsAndMock) {
    CHECK(shifted<2>(st::make_grid<TestType>(st::Axis{.cells = 0})).empty());
    auto const T = counting(st::make_grid<TestType>(axis(3, true)));
    st::run(st::make_step(st::stage(Shift<2>{}, T, T)), 0);
    CHECK(st::gather(T) == Values{3, 4, 5});
}

TEMPLATE_LIST_TEST_CASE("a bad stage, step or run names the cause and changes nothing", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(3));
    auto const T = counting(grid);
    auto const other = st::make_field<double>(st::make_grid<TestType>(axis(3)), "other");
    auto const step = st::make_step(st::stage(Pair{}, T, counting(grid)));
    CHECK_ERROR(st::stage(Pair{}, T, other), "stage \"Pair\"", "\"T\" and \"other\"", "different grids");
    CHECK_ERROR(st::make_step(st::stage(Shift<0>{}, T, T), st::stage(Shift<0>{}, other, other)), "different grids");
    CHECK_ERROR(st::stage(Shift<-2>{}, T, T), "\"Shift\" reads \"T\" 2 cells beyond the low x wall", "make_field");
    CHECK_ERROR(st::stage(Gradient{}, st::make_field<double>(grid, "V", st::face_x), T), "\"T\" 1 cell beyond");
    auto const thin = st::make_field<double>(st::make_grid<TestType>(axis(1)), "T", st::neumann(0));
    CHECK_ERROR(st::stage(Shift<2>{}, thin, thin), "\"T\" 2 cells away along x", "only 1");
    CHECK_ERROR(st::stage(Pair{}, T, T), "writes \"T\" twice");
    CHECK_ERROR(st::stage(Twice{}, T), "\"Twice\" writes \"T\" twice");
    CHECK_ERROR(st::run(step, -1), "-1 steps");
    CHECK_ERROR(st::run(step, 1, {.fused_steps = -4}), "fused_steps is -4");
    CHECK(st::gather(T) == Values{3, 4, 5});
}

#if !SURI_GPU_COMPILER
TEST_CASE("a field has a second buffer only if its own stage reads its neighbours") {
    auto const grid = st::make_grid<AccMockGpu>(axis(1000, true));
    auto const a = counting(grid);
    auto const b = counting(grid);
    Index const two_buffers = MockApi::state.bytes_in_use;
    st::run(st::make_step(st::stage(Pair{}, a, b), st::stage(Shift<2>{}, a, b)));
    CHECK(MockApi::state.bytes_in_use == two_buffers);
    st::run(st::make_step(st::stage(Shift<2>{}, a, a)));
    CHECK(MockApi::state.bytes_in_use == two_buffers / 2 * 3);
}

TEST_CASE("a run that finds no memory leaves the fields as they were, and smaller steps still run") {
    auto const grid = st::make_grid<AccMockGpu>(axis(3, true));
    auto const T = counting(grid);
    auto const deep = st::make_step(st::stage(Shift<2>{}, T, T));
    Index const capacity = std::exchange(MockApi::state.capacity, MockApi::state.bytes_in_use);
    CHECK_ERROR(st::run(deep), "field \"T\"", "cannot allocate");
    st::run(st::make_step(st::stage(Shift<0>{}, T, T)));
    CHECK(st::gather(T) == Values{3, 4, 5});
    MockApi::state.capacity = capacity;
    st::run(deep);
    CHECK(st::gather(T) == Values{5, 3, 4});
}
#endif

} // namespace test
