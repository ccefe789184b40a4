#include <support/catch.hpp>

#include <suri/stencil.hpp>

#include <set>
#include <tuple>

namespace {

using namespace suri::detail;
using suri::stencil::Location;

struct Mixed {
    SURI_FN constexpr void operator()(auto P, auto V, auto k, auto dt) const {
        auto sum = k(0, 2);
        for (int i = -1; i <= 1; i += 2)
            sum += k(3 * i, 0);
        [[maybe_unused]] auto const unused = P(0, -5);
        next(P) = select(dt > 0, P, sum);
        next(V) = V - dt * ddx(P) * k(0, 2);
    }
};

using Cells = FieldParameter<double, Location::cell>;
using S = Signature<Mixed, 2, Cells, FieldParameter<float, Location::face_x>, Cells, NumberParameter>;

/// The argument and offset of each read that `output` depends on.
std::set<std::tuple<int, int, int>> reads_of(int output) {
    std::set<std::tuple<int, int, int>> found;
    for (auto const& read : footprint_of<S>.reads)
        if (contains(read.outputs, output))
            found.emplace(read.slot, read.x, read.y);
    return found;
}

} // namespace

TEST_CASE("the probe finds what each output reads, through loops, values and both sides of a choice") {
    STATIC_REQUIRE(footprint_of<S>.written == 0b11);
    STATIC_REQUIRE(footprint_of<S>.read_in_place() == 0b10);
    STATIC_REQUIRE(footprint_of<S>.fields_read() == 3);
    CHECK(reads_of(0) == decltype(reads_of(0)){{0, 0, 0}, {2, 0, 2}, {2, -3, 0}, {2, 3, 0}});
    CHECK(reads_of(1) == decltype(reads_of(1)){{1, 0, 0}, {0, 0, 0}, {0, -1, 0}, {2, 0, 2}});
}
