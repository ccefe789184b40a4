// Random steps on random splits, against the model. The data is whole numbers, so they must agree exactly.
#include "groups.hpp"

namespace test {
namespace {

template <int N>
SURI_FN constexpr auto at(auto f, int x, int y, int z) {
    if constexpr (N == 1)
        return f(x);
    else if constexpr (N == 2)
        return f(x, y);
    else
        return f(x, y, z);
}

/// Lopsided, through corners, and with outputs at two locations, each of which reads both.
template <int N, int R>
struct Cross {
    SURI_FN constexpr void operator()(auto C, auto F, auto K) const {
        next(C) = at<N>(C, -R, 1, -1) - at<N>(F, R, -R, 0) + K();
        next(F) = at<N>(F, -1, 0, R) + at<N>(C, 0, R, -R) - at<N>(K, 0, -1, 1);
    }
};

/// In place, from the axes of another field and from its wall faces.
template <int N>
struct Star {
    SURI_FN constexpr void operator()(auto K, auto total, auto F) const {
        next(K) = K() + F() - at<N>(F, 1, 0, 0) + at<N>(F, 0, -2, 0) - at<N>(F, 0, 0, 1);
        next(total) = at<N>(F, -1, 0, 0);
    }
};

template <class Acc, class T, int N, int R, st::Location L>
void check_random_steps(st::At<L> location, int face) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        auto const ranks = group_of(8 - static_cast<int>(seed % 5));
        std::mt19937 random(seed);
        auto const draw = [&](Index count) { return static_cast<Index>(random()) % count; };
        std::vector<st::Axis> axes;
        axes.reserve(N);
        for (int a = 0; a < N; ++a) // so small that ranks are thin or empty, or large enough to hide exchanges
            axes.push_back(axis(R + 2 + draw(seed % 3 == 0 ? 3 : a == 0 ? 400 / N / N / N : 14), draw(3) == 0));
        for (auto& along : axes) // a periodic axis may be shorter than the stencil
            along = along.periodic && draw(3) == 0 ? axis(1 + draw(2), true) : along;
        auto const model = [&](int across) {
            auto const value = static_cast<double>(draw(5) - 2);
            Model made(axes, across, draw(2) == 0 ? dirichlet(value) : neumann(value));
            made.randomise(random);
            return made;
        };
        Model c = model(-1);
        Model f = model(face);
        Model k = model(-1);
        auto const grid = grid_of<N, Acc>(random_split(ranks, N, random), axes);
        auto const C = c.to_field<T>(grid);
        auto const F = f.to_field<T>(grid, location);
        auto const K = k.to_field<T>(grid);
        auto const region = [&](auto const& field) {
            suri::Box<N> box{{}, extents(field)};
            for (int a = 0; a < N && draw(2) == 0; ++a) {
                box.lo[a] = draw(box.hi[a]);
                box.hi[a] -= draw(box.hi[a] - box.lo[a]);
            }
            return box;
        };
        std::array const regions{region(C), region(F), region(K)};
        auto const in = [&](std::size_t which, Position const& point) {
            return regions[which].contains(suri::detail::with_rank<N>(point));
        };

        auto const total = st::make_scalar(grid, "total");
        auto const cross = st::stage(Cross<N, R>{}, within(C, regions[0]), within(F, regions[1]), K);
        auto const star = st::stage(Star<N>{}, within(K, regions[2]), st::sum_over(grid).into(total), F);
        double expected = 0;
        auto const by_cross = [&] {
            Model const old = c;
            c.update([&](Index x, Index y, Index z) {
                return in(0, {x, y, z}) ? c(x - R, y + 1, z - 1) - f(x + R, y - R, z) + k(x, y, z) : c(x, y, z);
            });
            f.update([&](Index x, Index y, Index z) {
                return in(1, {x, y, z}) ? f(x - 1, y, z + R) + old(x, y + R, z - R) - k(x, y - 1, z + 1) : f(x, y, z);
            });
        };
        auto const by_star = [&] {
            expected = 0;
            k.update([&](Index x, Index y, Index z) {
                expected += f(x - 1, y, z);
                return k(x, y, z) +
                       (in(2, {x, y, z}) ? f(x, y, z) - f(x + 1, y, z) + f(x, y - 2, z) - f(x, y, z + 1) : 0);
            });
        };
        // The model's unused axes are periodic with one cell, so offsets along them do nothing.
        for (int round = 0; round < 3; ++round) {
            st::RunOptions const options{
                .hide_exchanges = draw(4) != 0,
                .tiles = draw(3) == 0 ? st::Tiles{}
                                      : st::Tiles{1 + static_cast<int>(draw(3)), 16 * draw(3), draw(6), draw(4)}};
            if (draw(2) == 0) {
                st::run(st::make_step(cross, star), 2, options);
                by_cross(), by_star(), by_cross(), by_star();
            } else {
                st::run(st::make_step(star), 1, options);
                by_star();
            }
        }
        CAPTURE(N, face, seed);
        CHECK((st::gather(C) == on_root(ranks, c.points<T>())));
        CHECK((st::gather(F) == on_root(ranks, f.points<T>())));
        CHECK((st::gather(K) == on_root(ranks, k.points<T>())));
        CHECK(st::value(total) == expected);
    }
}

} // namespace

TEMPLATE_LIST_TEST_CASE("random steps on random splits equal a planner-free evaluation", "", BothShapes) {
    check_random_steps<TestType, double, 1, 3>(st::face_x, 0);
    check_random_steps<TestType, float, 2, 2>(st::face_y, 1);
    check_random_steps<TestType, double, 3, 1>(st::face_z, 2);
    if constexpr (TestType::shape == suri::Shape::cpu)
        check_random_steps<TestType, float, 3, 3>(st::face_x, 0);
}

} // namespace test
