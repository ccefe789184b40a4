#include <support/catch.hpp>

#include <suri/mdspan.hpp>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#if __has_include(<mdspan>)
#include <mdspan>
#endif
#if defined(__cpp_lib_mdspan)
namespace md = std;
#define HAS_MDSPAN
#elif __has_include(<cuda/std/mdspan>)
#include <cuda/std/mdspan>
namespace md = cuda::std;
#define HAS_MDSPAN
#endif

namespace test {

TEST_CASE("a view is a range of its elements, without its gaps") {
    static_assert(std::ranges::contiguous_range<suri::View<int>> &&
                  std::ranges::random_access_range<suri::View<int const, 3>>);
    static_assert(!suri::Container<suri::View<int>> && !suri::Container<suri::Buffer<int, 1, suri::AccSerial>>);
    std::vector values{0, 9, 8, 0, 7, 6, 0, 5, 4};
    auto const inner = subview(suri::make_view(values, suri::Vec{3, 3}), {{1, 0}, {3, 3}});
    CHECK(inner.size() == 6);
    std::ranges::sort(inner);
    CHECK(values == std::vector{0, 4, 5, 0, 6, 7, 0, 8, 9});
    CHECK(std::span<int>(suri::make_view(values)).size() == 9);
    CHECK(std::ranges::distance(suri::View<int, 2>()) == 0);
}

#ifdef HAS_MDSPAN
TEST_CASE("a view and an mdspan convert to each other") {
    using Sizes = md::dextents<int, 2>;
    using RowMajor = md::mdspan<int, Sizes>;
    using ColumnMajor = md::mdspan<int const, Sizes, md::layout_left>;
    using Strided = md::mdspan<int, Sizes, md::layout_stride>;
    std::vector<int> values(12);
    std::iota(values.begin(), values.end(), 0);
    auto const view = suri::make_view(values, suri::Vec{4, 3});
    auto const inner = subview(view, {{1, 1}, {4, 3}});
    auto const at = [](auto const& span, int i, int j) { return span.data_handle()[span.mapping()(i, j)]; };

    CHECK(at(suri::to_mdspan<RowMajor>(view), 2, 1) == 9);
    CHECK(at(suri::to_mdspan<ColumnMajor>(view), 1, 2) == 9);
    CHECK(at(suri::to_mdspan<Strided>(inner), 2, 1) == 11);
    CHECK(std::ranges::equal(suri::from_mdspan(suri::to_mdspan<Strided>(inner)), std::vector{5, 6, 7, 9, 10, 11}));
    CHECK(suri::from_mdspan(RowMajor(values.data(), 12, 1)).extents() == suri::Vec{1, 12});
    CHECK(suri::from_mdspan(ColumnMajor(values.data(), 6, 2))(1, 1) == 7);

    CHECK_ERROR(suri::to_mdspan<RowMajor>(inner), "to_mdspan", "gaps", "layout_stride");
    CHECK_ERROR((suri::to_mdspan<md::mdspan<int, md::extents<int, 4, 3>>>(view)), "static extents");
    CHECK_ERROR((suri::to_mdspan<md::mdspan<int, md::dextents<signed char, 1>>>(suri::View<int>(nullptr, 200))),
                "index type");
    CHECK_ERROR(suri::from_mdspan(Strided(RowMajor(values.data(), 3, 4))), "from_mdspan", "{4, 1}");
}
#endif

} // namespace test
