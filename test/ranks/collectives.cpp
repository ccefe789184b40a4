#include "groups.hpp"

#include <cmath>
#include <numeric>

namespace test {
namespace {

struct Root {
    SURI_FN constexpr void operator()(auto T) const { next(T) = sqrt(T); }
};

struct Scale {
    SURI_FN constexpr void operator()(auto T, auto by) const { next(T) = by * T; }
};

struct Double {
    SURI_FN constexpr void operator()(auto to, auto from) const { next(to) = 2 * from; }
};

/// Adds 1 + i + 10 j to each point around each of a rank's points, whose first is `corner`.
struct Scatter {
    SURI_FN void operator()(suri::Accelerator auto const& acc, suri::View<double, 2> to, suri::Vec<2> corner) const {
        for (auto const at : suri::elements(acc, to.extents() - 4))
            for (Index n = 0; n < 25; ++n)
                suri::atomic_add(acc, &to(at[0] + n % 5, at[1] + n / 5),
                                 static_cast<double>(1 + at[0] + corner[0] + 10 * (at[1] + corner[1])));
    }
};

} // namespace

TEST_CASE("the split has the least halo, keeps what is given, and leaves no rank empty if it can") {
    auto const parts_of = [](st::Split const& split, auto... cells) {
        return st::parts(st::make_grid<suri::AccDefault>(split, axis(cells)...));
    };
    CHECK(parts_of({}, 64, 64, 64) == Position{2, 2, 2});
    CHECK(parts_of({}, 400, 3, 3) == Position{8, 1, 1});
    CHECK(parts_of({}, 64, 64) == suri::Vec{2, 4});
    CHECK(parts_of({}, 4, 2) == suri::Vec{4, 2});
    CHECK(parts_of({.x = 1}, 64, 64, 64) == Position{1, 2, 4});
    CHECK_ERROR(parts_of({.x = 3}, 64, 64), "{3, 0, 1}", "8 ranks");
    CHECK_ERROR(parts_of({.z = 2}, 64, 64), "along z", "no such axis");
}

TEST_CASE("each rank takes its own device, and numbers pass between them") {
    // A launcher may number the ranks of a node in any order.
    int const devices = suri::device_count<suri::AccFibers>();
    for (int device = 0; device < devices; ++device)
        CHECK(st::sum_over_ranks(suri::Device<suri::AccFibers>().index() == device ? 1 : 0) * devices == 8);
    CHECK(st::from_root(st::rank_number() + 7) == 7);
    CHECK(st::sum_over_ranks(st::rank_number()) == 28);
    CHECK(st::min_over_ranks(st::rank_number() - 2) == -2);
    CHECK(st::max_over_ranks(st::rank_number()) == 7);
    CHECK(st::is_root() == (st::rank_number() == 0));
}

TEMPLATE_LIST_TEST_CASE("scatter and gather keep all faces, in pieces too", "", BothShapes) {
    for (auto const& cells : {suri::Vec{3, 2}, suri::Vec{4100, 520}}) {
        auto const ranks = group_of(6);
        auto const V = st::make_field<float>(st::make_grid<TestType>({.ranks = ranks}, axis(cells[0]), axis(cells[1])),
                                             "V", st::face_x);
        std::vector<float> values(static_cast<std::size_t>((cells[0] + 1) * cells[1]));
        std::iota(values.begin(), values.end(), 1.0F);
        st::scatter(V, on_root(ranks, values));
        CHECK((st::gather(V) == on_root(ranks, values)));
        CHECK(st::gather(V, {{1, 0}, {3, 1}}) == on_root(ranks, std::vector<float>{2, 3}));
        CHECK_ERROR(st::scatter(V, st::is_root(ranks) ? std::vector<float>(1) : values), "\"V\"", "1 values");
    }
}

TEMPLATE_LIST_TEST_CASE("a NaN on one rank reaches all, and the debug mode names it on all", "", BothShapes) {
    auto const T = st::make_field<double>(st::make_grid<TestType>(axis(16), axis(3)), "T");
    for (Index const x : {0, 9, 15}) {
        st::assign(T, 1);
        st::assign(within(T, {{x, 1}, {x + 1, 3}}), -1);
        auto const place = "{" + std::to_string(x) + ", 1}";
        CHECK_ERROR(st::run(st::make_step(st::stage(Root{}, T)), 1, {.check_nan = true}), "\"Root\"", place.c_str());
        CHECK(std::isnan(st::max(T)));
        CHECK(std::isnan(st::sum(T)));
    }
}

TEST_CASE("ranks that disagree all learn how, and lose nothing") {
    bool const odd = st::rank_number() == 5;
    CHECK_ERROR(st::make_grid<suri::AccDefault>(axis(odd ? 17 : 16)), "rank 5 has", "17 cells", "rank 0 has",
                "16 cells");
    auto const T = st::make_field<double>(st::make_grid<suri::AccDefault>(axis(16)), "T");
    st::assign(T, 1);
    auto const by = [&](double factor) { return st::make_step(st::stage(Scale{}, T, factor)); };
    CHECK_ERROR(st::run(by(odd ? 2.5 : 2)), "rank 5 has the number 2.5 for \"Scale\"");
    CHECK_ERROR(st::run(by(2), odd ? 3 : 4), "rank 5 has a run of 3 steps");
    CHECK_ERROR(odd ? st::max(T) : st::min(T), "rank 5 has max of \"T\"", "rank 0 has min");
    auto const twin = st::make_field<double>(st::make_grid<suri::AccDefault>(axis(16)), "T");
    CHECK_ERROR(st::sum(odd ? twin : T), "rank 5 has a call on grid ");
    CHECK_ERROR(odd ? st::sum_over_ranks(1) : st::sum(T), "rank 5 has sum_over_ranks");
    CHECK_ERROR(st::run(st::receivers(T, {odd ? 1.0 : 2.0})), "rank 5", "positions");
    auto const scalar = st::make_scalar(st::make_grid<suri::AccDefault>(axis(1)), "s", odd ? 3 : 2);
    auto const leave = [](auto const& /*queue*/, auto value) { value[0] = st::rank_number(); };
    CHECK_ERROR(st::run(st::stage(Double{}, scalar, scalar)), "rank 5 has scalar \"s\" at 3");
    CHECK_ERROR(st::run(st::opaque("leave", leave, st::uses(scalar, st::write))), "rank 1 has scalar \"s\" at 1");
    auto const skip = [&](auto const&...) {
        if (!odd)
            st::accumulate_halo(1, T);
    };
    CHECK_ERROR(st::run(st::opaque("skip", skip, st::uses(T, st::write, 1))), "rank 5 has the end of stage \"skip\"",
                "accumulate_halo");
    CHECK(st::sum(T) == 16);
}

TEST_CASE("a function with state gives what it does in one process, or is refused") {
    auto const count = [](st::Ranks const& ranks) {
        auto const T =
            st::make_field<double>(st::make_grid<suri::AccDefault>({.ranks = ranks}, axis(40), axis(30)), "T");
        int calls = 0;
        st::assign(T, [&](double, double) { return ++calls / 700; });
        return std::pair(st::sum(T), calls);
    };
    CHECK(count(st::all_ranks()) == std::pair(501.0, 1200));

    auto const large = st::make_field<float>(st::make_grid<suri::AccDefault>(axis(2100), axis(2000)), "large");
    int calls = 0;
    CHECK_ERROR(st::assign(large, [&](double, double) { return ++calls; }), "\"large\"", "mutable");
    st::assign(large, [](double x, double) { return x < 100; });
    CHECK(st::sum(large) == 200'000);
}

TEST_CASE("a deposit is refused if it would depend on the split") {
    auto const T = st::make_field<double>(st::make_grid<suri::AccDefault>(axis(16)), "T", st::even());
    auto const accumulate = [&](auto mode) {
        auto const open = st::access(T, mode, 2);
        st::accumulate_halo(1, T);
    };
    CHECK_ERROR(accumulate(st::read | st::write), "\"T\"", "write alone");
    CHECK_ERROR(accumulate(st::write), "\"T\"", "2 layers");
}

TEMPLATE_LIST_TEST_CASE("exchange gives a view its neighbours' points, across corners and periodic axes", "",
                        BothShapes) {
    std::vector const axes{axis(5, true), axis(7)};
    std::mt19937 random(2);
    for (int const size : {8, 7, 6}) {
        Model model(axes, -1, dirichlet(1));
        model.randomise(random);
        auto const ranks = group_of(size);
        std::mt19937 same(static_cast<unsigned>(size));
        auto const T = model.to_field<double>(grid_of<2, TestType>(random_split(ranks, 2, same), axes));
        auto const box = st::local_box(T);
        auto const open = st::access(T, st::read | st::write, 3);
        if (!box.empty())
            suri::fill(open.queue(), subview(open.view(), {{3, 3}, box.extents() + 3}), 4);
        model.update([](auto...) { return 4; });
        st::exchange(3, T);
        Values found(static_cast<std::size_t>(product(open.view().extents())));
        suri::copy(open.queue(), found, open.view());
        suri::wait(open.queue());
        CHECK(found == tabulate(box.empty() ? 0 : product(box.extents() + 6), [&](Index number) {
                  auto const [i, j] = box.lo - 3 + position_of(number, box.extents() + 6);
                  return model(i, j);
              }));
    }
}

TEMPLATE_LIST_TEST_CASE("accumulate_halo adds ghosts to the points that they stand for", "", BothShapes) {
    for (unsigned seed = 0; seed < 10; ++seed) {
        auto const ranks = group_of(8 - static_cast<int>(seed % 5));
        std::mt19937 random(seed);
        suri::Vec const n{5, 6};
        bool const periodic = seed % 2 == 0;
        auto const grid = st::make_grid<TestType>(random_split(ranks, 2, random), axis(n[0], periodic), axis(n[1]));
        auto const rho = st::make_field<double>(grid, "rho", {.x_low = st::odd(), .y = st::even()});
        auto const deposit = [&](auto const& queue, auto view) {
            if (auto const box = st::local_box(rho); !box.empty())
                suri::launch(queue, box.extents(), Scatter{}, view, box.lo);
            st::accumulate_halo(2, rho);
        };
        st::run(st::make_step(st::opaque("deposit", deposit, st::uses(rho, st::write, 2))), 2);

        Values expected(30);
        for (Index number = 0; number < Index{30} * 25; ++number) {
            auto const [i, j, dx, dy] = position_of(number, suri::Vec{5, 6, 5, 5});
            Index const x = i + dx - 2;
            Index const y = j + dy - 2;
            double const sign = periodic || (x >= 0 && x < n[0]) ? 1 : x < 0 ? -1 : 0;
            Index const to_x = periodic || x >= 0 ? (x + n[0]) % n[0] : -1 - x;
            Index const to_y = y < 0 ? -1 - y : y >= n[1] ? 2 * n[1] - 1 - y : y;
            expected[static_cast<std::size_t>(to_x + n[0] * to_y)] += 2 * sign * static_cast<double>(1 + i + 10 * j);
        }
        CAPTURE(seed);
        CHECK(st::gather(rho) == on_root(ranks, expected));
    }
}

} // namespace test
