#include "../jit/support.hpp"
#include "groups.hpp"

namespace test {
namespace {

struct Tenth {
    SURI_FN constexpr void operator()(auto T) const { next(T) = T / 10; }
};

} // namespace

TEST_CASE("if one rank has no compiler, all run a generated stage as it was compiled in") {
    auto const T = st::make_field<double>(st::make_grid<suri::AccDefault>(axis(16)), "T");
    auto const tenth_of_three = [&](char const* explained) {
        auto const step = st::make_step(jit::generate(st::stage(Tenth{}, T), {.reassociate = true}));
        st::assign(T, 3);
        st::run(step);
        check_message(st::explanation(step), {explained});
        CHECK(st::min(T) == st::max(T));
        return st::min(T);
    };
    CHECK(tenth_of_three("is generated as") == 3 * 0.1);
    std::optional<Setting> missing;
    if (st::rank_number() == 3)
        missing.emplace("SURI_JIT_CXX", "/no/such/compiler");
    CHECK(tenth_of_three("as it was compiled in: on rank 3, SURI_JIT_CXX") == 3.0 / 10);
}

} // namespace test
