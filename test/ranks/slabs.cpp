// Slabs that the user's code writes.
#include "groups.hpp"

namespace test {
namespace {

struct Slope {
    SURI_FN constexpr void operator()(auto T, auto H) const { next(T) = H(1, -1, 0); }
};

struct Copy {
    SURI_FN constexpr void operator()(auto to, auto from) const { next(to) = from(0, 0, -1); }
};

struct Same {
    SURI_FN constexpr auto operator()(auto H) const { return H; }
};

/// Sets the points of a slab in `box` to 1 + i + 10 j + `more`, and if it `clears`, the others to zero.
struct SetColumns {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto H, suri::Box<3> box, Index more,
                            bool clears) const {
        for (auto const at : suri::elements(acc, H.extents())) {
            if (box.contains({at[0], at[1], box.lo[2]}))
                H[at] = static_cast<float>(1 + at[0] + 10 * at[1] + more);
            else if (clears)
                H[at] = 0;
        }
    }
};

double height(Index i, Index j, Index more) {
    return static_cast<double>(1 + i + 10 * j + more);
}

} // namespace

TEMPLATE_LIST_TEST_CASE("a slab that ranks write in parts is whole on all of them", "", BothShapes) {
    enum class Writer : std::uint8_t { own_columns, after_clearing, top_alone, everywhere };
    for (unsigned seed = 0; seed < 16; ++seed) {
        CAPTURE(seed);
        auto const ranks = group_of(8 - static_cast<int>(seed % 5));
        std::mt19937 random(seed);
        auto const grid =
            st::make_grid<TestType>(random_split(ranks, 3, random), axis(6, true), axis(5, true), axis(4));
        auto const T = st::make_field<double>(grid, "T");
        auto const H = st::make_field<float>(grid, "H", st::along_xy);
        auto const walled = st::make_field<double>(grid, "walled", st::outside(grid, Same{}, H));
        auto const writer = static_cast<Writer>(seed % 4);
        auto box = writer == Writer::everywhere ? suri::Box<3>{{}, cells(grid)} : st::local_box(T);
        box = writer == Writer::top_alone && box.hi[2] < 4 ? suri::Box<3>{} : box;
        Index more = 0;
        auto const write = [&](auto const& queue, auto view) {
            suri::launch(queue, view.extents(), SetColumns{}, view, box, more,
                         writer == Writer::after_clearing && !box.empty());
        };

        auto const slope = st::stage(Slope{}, T, H);
        st::run(st::make_step(st::opaque("columns", write, st::uses(H, st::write)), slope), 2);
        auto const shifted = [&](Index n) { return height((n + 1) % 6, (n / 6 + 4) % 5, more); };
        CHECK(st::gather(T) == on_root(ranks, tabulate(120, shifted)));

        // After an access, each kind of use must find it whole.
        for (int use = 0; use < 3; ++use) {
            more += 100;
            {
                auto const open = st::access(H, st::write);
                write(open.queue(), open.view());
            }
            auto const plain = [&](Index n) { return height(n % 6, n / 6, more); };
            if (use == 0) {
                CHECK(st::max(H) == plain(29));
                auto const found = st::gather(H);
                CHECK(Values(found.begin(), found.end()) == on_root(ranks, tabulate(30, plain)));
            } else if (use == 1) {
                st::run(st::make_step(slope), 2, {.tiles = {.steps = 2}});
                CHECK(st::gather(T) == on_root(ranks, tabulate(120, shifted)));
            } else {
                st::run(st::stage(Copy{}, T, walled));
                CHECK(st::gather(T, {{}, {6, 5, 1}}) == on_root(ranks, tabulate(30, plain)));
            }
        }
    }
}

TEST_CASE("parts of a column that differ are refused, unless the program adds them up itself") {
    auto const grid = st::make_grid<suri::AccDefault>({.x = 2, .y = 1}, axis(2), axis(1), axis(8));
    auto const H = st::make_field<double>(grid, "H", st::along_xy);
    auto const own = st::local_box(st::make_field<double>(grid, "T"));
    auto const part = [&](auto const& /*queue*/, auto view) { view(own.lo[0], 0, 0) = static_cast<double>(own.hi[2]); };
    st::run(st::opaque("part", part, st::uses(H, st::write)));
    CHECK_ERROR(st::sum(H), "different values to point {0, 0, 0} of \"H\"", "{.z = 1}");
    {
        auto const open = st::access(H, st::read | st::write);
        for (Index i = 0; i < 2; ++i)
            open.view()(i, 0, 0) = st::sum_over_ranks(open.view()(i, 0, 0));
    }
    CHECK(st::sum(H) == 2 * (2 + 4 + 6 + 8));
}

} // namespace test
