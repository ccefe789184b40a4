// The CPU sweep on any box, with and without streaming. Built once for each instruction set.
#include <support/catch.hpp>
#include <support/model.hpp>

namespace test {
namespace {

struct Both {
    SURI_FN constexpr void operator()(auto T, auto V) const {
        next(T) = T(1, -1) + 2 * T(-1, 0) - V();
        next(V) = V + 1;
    }
};

} // namespace

TEMPLATE_TEST_CASE("sweeps of the pieces of any cut make up the whole stage", "", float, double) {
    std::mt19937 random(11);
    std::vector const axes{axis(53), axis(5)};
    for (Index cut = 0; cut <= 54; ++cut) {
        Model t(axes, -1, neumann(1));
        Model v(axes, 0, cut % 3 == 0 ? Condition{} : dirichlet(3));
        t.randomise(random);
        v.randomise(random);
        auto const grid = st::make_grid<suri::AccSerial>(axes[0], axes[1]);
        auto const T = t.to_field<TestType>(grid);
        auto const V = v.to_field<TestType>(grid, st::face_x);
        auto const stage = st::stage(Both{}, T, V);
        auto const advance = [&] {
            t.update([&](Index i, Index j, Index) { return t(i + 1, j - 1) + 2 * t(i - 1, j) - v(i, j); });
            v.update([&](Index i, Index j, Index) { return v(i, j) + 1; });
        };
        // One whole step provides the buffers, and gathering fills the wall faces.
        st::run(st::make_step(stage));
        advance();
        REQUIRE(st::gather(V) == v.points<TestType>());

        auto const& state = *suri::detail::state_of(stage);
        auto left = state.box;
        auto right = state.box;
        left.hi[0] = right.lo[0] = std::min(cut, state.box.hi[0]);
        state.code.sweep(state, left, {.cache_use = static_cast<suri::detail::CacheUse>(cut % 3)});
        state.code.sweep(state, right, {.cache_use = static_cast<suri::detail::CacheUse>((cut + 1) % 3)});
        auto& buffers = suri::detail::state_of(T)->buffers;
        std::swap(buffers[0], buffers[1]);
        advance();
        CAPTURE(cut);
        REQUIRE(st::gather(T) == t.points<TestType>());
        REQUIRE(st::gather(V) == v.points<TestType>());
    }
}

} // namespace test
