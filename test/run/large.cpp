#include <support/accelerators.hpp>
#include <support/model.hpp>

namespace test {

struct Mark {
    SURI_FN constexpr void operator()(auto mask, auto i) const { next(mask) = i.x % 7 + i.y % 5; }
};

TEST_CASE("the last of more than 2^31 points is right") {
    constexpr Index n = 46'400;
    auto const mask = st::make_field<std::uint8_t>(st::make_grid<suri::AccDefault>(axis(n), axis(n)), "mask");
    st::run(st::stage(Mark{}, mask, st::point_index));
    CHECK(st::gather(mask, {{n - 2, n - 1}, {n, n}}) == std::vector<std::uint8_t>{(n - 2) % 7 + 4, (n - 1) % 7 + 4});
    Index per_row = 0;
    for (Index i = 0; i < n; ++i)
        per_row += i % 7 + i % 5;
    CHECK(st::sum(mask) == static_cast<double>(n * per_row));
}

} // namespace test
