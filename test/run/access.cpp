#include <support/accelerators.hpp>
#include <support/model.hpp>

namespace test {

struct Rotate {
    SURI_FN constexpr void operator()(auto T) const { next(T) = T(1); }
};

struct NearRotate {
    SURI_FN constexpr void operator()(auto to, auto from) const { next(to) = from(1); }
};

struct FarRotate {
    SURI_FN constexpr void operator()(auto to, auto from) const { next(to) = from(3); }
};

/// `from` has one more point at each end.
struct Deposit {
    SURI_FN void operator()(suri::Accelerator auto const& acc, suri::View<double> to, suri::View<double const> from,
                            suri::View<double> count) const {
        for (Index const i : suri::elements(acc, to.extents()[0])) {
            suri::atomic_add(acc, &to(i), from(i));
            suri::atomic_add(acc, &count(0), 1);
        }
    }
};

struct LaunchDeposit {
    void operator()(auto const& queue, auto to, auto from, auto count) const {
        suri::launch(queue, to.extents(), Deposit{}, to, from, count);
    }
};

TEMPLATE_LIST_TEST_CASE("an opaque stage gets fresh ghosts, and later stages see what it wrote", "",
                        AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(3, true));
    auto const a = st::make_field<double>(grid, "a");
    auto const b = st::make_field<double>(grid, "b");
    auto const count = st::make_scalar(grid, "count");
    st::scatter(b, {1, 2, 3});
    auto const deposit = st::opaque("deposit", LaunchDeposit{}, st::uses(a, st::read | st::write),
                                    st::uses(b, st::read, 1), st::uses(count, st::write));
    st::run(st::make_step(st::stage(Rotate{}, b), deposit, st::stage(Rotate{}, a)), 2);
    CHECK(st::gather(a) == std::vector<double>{6, 2, 4});
    CHECK(st::value(count) == 6);
}

TEMPLATE_LIST_TEST_CASE("an access holds its field in place, and leaves its ghosts stale", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(3, true));
    auto const T = st::make_field<double>(grid, "T");
    auto const other = st::make_field<double>(grid, "other");
    auto const rotate = st::make_step(st::stage(Rotate{}, T));
    auto const widen = st::make_step(st::stage(FarRotate{}, other, T));
    st::run(rotate);
    {
        auto const open = st::access(within(T, {0, 1}), st::write);
        CHECK_ERROR(st::run(rotate), "\"T\"", "access");
        CHECK_ERROR(st::run(widen), "\"T\"", "access");
        st::run(st::stage(NearRotate{}, other, T));
        suri::fill(open.queue(), open.view(), 5);
        st::run(st::stage(NearRotate{}, other, T));
        CHECK(st::gather(other) == std::vector<double>{0, 0, 5});
    }
    st::run(rotate);
    st::run(widen);
    CHECK(st::gather(other) == std::vector<double>{0, 0, 5});
    CHECK_ERROR(st::opaque(
                    "both", [](auto...) {}, st::uses(T, st::write), st::uses(T, st::write)),
                "\"both\" writes \"T\" twice");
    CHECK_ERROR(st::access(T, st::read, -1), "\"T\"", "halo of -1");
    auto const walled = st::make_field<double>(st::make_grid<TestType>(axis(3)), "walled", st::even());
    CHECK_ERROR(st::access(walled, st::read, 4), "\"walled\" 4 cells away", "only 3");
}

} // namespace test
