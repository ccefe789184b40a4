// Steps on random grids with random walls, against the model. The data is whole numbers, so they must agree exactly.
#include <support/accelerators.hpp>
#include <support/model.hpp>

namespace test {

/// `f` at the offset whose first `N` parts are given.
template <int N>
SURI_FN constexpr auto near(auto f, int x, int y, int z) {
    if constexpr (N == 1)
        return f(x);
    else if constexpr (N == 2)
        return f(x, y);
    else
        return f(x, y, z);
}

/// Lopsided, through corners, and with outputs at two locations, each of which reads both.
template <int N>
struct Wide {
    SURI_FN constexpr void operator()(auto C, auto F, auto K) const {
        next(C) = near<N>(C, -2, 1, -1) - near<N>(F, 2, -2, 0) + K();
        next(F) = near<N>(F, -1, 0, 2) + near<N>(C, 1, 2, -2) - near<N>(K, 0, -1, 1);
    }
};

/// In place, and reading the wall faces of one output for another.
struct InPlace {
    SURI_FN constexpr void operator()(auto C, auto F) const {
        next(C) = C - F();
        next(F) = 1 - F;
    }
};

/// Light enough for the GPU sweep's deepest unrolling.
template <int N>
struct Light {
    SURI_FN constexpr void operator()(auto K) const { next(K) = near<N>(K, 1, 1, 1) - near<N>(K, 0, 0, -1) + 1; }
};

template <class Acc, class T, int N, st::Location L>
void check_random_steps(st::At<L> location, int face) {
    for (unsigned seed = 0; seed < (thorough ? 24 : 8); ++seed) {
        CAPTURE(N, face, seed);
        std::mt19937 random(seed);
        auto const draw = [&](unsigned count) { return static_cast<Index>(random() % count); };
        std::vector<st::Axis> axes;
        for (int a = 0; a < N; ++a) {
            // Tiny grids, flat ones whose tiles are one layer thick, and all between.
            bool const flat = seed % 4 == 1;
            bool const thin = seed % 4 == 0 || (flat && a == N - 1);
            Index const cells = thin   ? 4 + draw(2)
                                : flat ? (N == 2 ? 1500 : 40) + draw(9)
                                       : 4 + draw(N == 1   ? 3000
                                                  : N == 2 ? 90
                                                  : a == 0 ? 40
                                                           : 18);
            bool const periodic = draw(3) == 0; // such an axis may be shorter than the stencil
            axes.push_back(axis(periodic && thin ? 1 + draw(3) : cells, periodic, a == 1 ? 2 : 1));
        }
        auto const model = [&](int across) {
            auto const value = static_cast<double>(draw(5) - 2);
            Model made(axes, across, draw(2) == 0 ? dirichlet(value) : neumann(value));
            made.randomise(random);
            return made;
        };
        Model c = model(-1);
        Model f = model(face);
        Model k = model(-1);

        auto const all = devices<Acc>();
        auto const grid = [&]<std::size_t... A>(std::index_sequence<A...>) {
            return st::make_grid(seed % 2 == 0 ? all.front() : all.back(), axes[A]...);
        }(std::make_index_sequence<std::size_t{N}>{});
        auto const C = c.to_field<T>(grid);
        auto const F = f.to_field<T>(grid, location);
        auto const K = k.to_field<T>(grid);
        auto const narrow = st::make_step(st::stage(Light<N>{}, K));
        auto const wide = st::make_step(st::stage(Wide<N>{}, C, F, K), st::stage(InPlace{}, C, F));

        // The model's unused axes are periodic with one cell, so offsets along them do nothing.
        for (int round = 0; round < 2; ++round) {
            auto const size = [&](int a) {
                return draw(3) == 0 ? 0 : 1 + draw(static_cast<unsigned>(a < N ? cells(grid)[a] : 1)) / (1 + draw(6));
            };
            st::RunOptions options;
            if (draw(3) != 0 && (thorough || (Acc::shape == suri::Shape::cpu && seed % 4 == 0)))
                options.tiles = {1 + static_cast<int>(draw(3)), size(0), size(1), size(2)};
            st::run(narrow, 1, options);
            k.update([&](Index x, Index y, Index z) { return k(x + 1, y + 1, z + 1) - k(x, y, z - 1) + 1; });
            st::run(wide, 2, options);
            for (int step = 0; step < 2; ++step) {
                Model const old = c;
                c.update([&](Index x, Index y, Index z) {
                    return c(x - 2, y + 1, z - 1) - f(x + 2, y - 2, z) + k(x, y, z);
                });
                f.update([&](Index x, Index y, Index z) {
                    return f(x - 1, y, z + 2) + old(x + 1, y + 2, z - 2) - k(x, y - 1, z + 1);
                });
                c.update([&](Index x, Index y, Index z) { return c(x, y, z) - f(x, y, z); });
                f.update([&](Index x, Index y, Index z) { return 1 - f(x, y, z); });
            }
        }
        REQUIRE((st::gather(C) == c.points<T>()));
        REQUIRE((st::gather(F) == f.points<T>()));
        REQUIRE((st::gather(K) == k.points<T>()));
    }
}

/// Claims many cores and next to no cache, so that small grids are cut into many tiles, and streamed. It runs the tiles
/// last to first, an order that real threads take only now and then.
struct Backwards {
    static constexpr std::string_view name = "tiny cache";
    static int count() { return 7; }

    static void run(suri::backend::Job const& job) {
        for (Index item = job.count; item > 0; --item)
            job.run(job.data, item - 1, item);
    }
};

struct AccTinyCache : suri::backend::Cpu<Backwards> {
    static suri::DeviceProperties properties(int device) {
        auto tiny = Cpu::properties(device);
        tiny.shared_cache_bytes = tiny.private_cache_bytes = 256;
        return tiny;
    }
};

using Schedules = std::conditional_t<SURI_GPU_COMPILER != 0, AcceleratorsAndMock,
                                     boost::mp11::mp_push_back<AcceleratorsAndMock, AccTinyCache>>;

TEMPLATE_LIST_TEST_CASE("random steps equal a planner-free evaluation", "", Schedules) {
    check_random_steps<TestType, double, 1>(st::face_x, 0);
    check_random_steps<TestType, float, 2>(st::face_y, 1);
    check_random_steps<TestType, float, 3>(st::face_x, 0);
    check_random_steps<TestType, double, 3>(st::face_z, 2);
}

} // namespace test
