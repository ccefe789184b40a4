// Every row of the table of operations: compiled in, generated and differentiated.
#include "../jit/support.hpp"
#include "support.hpp"

#include <support/all_operations.hpp>

namespace test {
namespace {

constexpr std::size_t table_points = 203;

template <class Acc, class T>
struct Table {
    /// The first points have equal operands and halves, for comparisons and rounding. The others lie at no kink.
    static std::vector<T> operand(unsigned seed) {
        auto const values = noise(table_points, seed, -3, 3);
        std::vector<T> drawn(values.begin(), values.end());
        std::ranges::copy(std::array<T, 4>{0.5, -2.5, 1, seed == 1 ? T{0} : T{2}}, drawn.begin());
        return drawn;
    }

    Table() {
        for (std::size_t i = 0; i < 3; ++i)
            st::scatter(inputs[i], operands[i]);
    }

    auto stage() const { return st::stage(AllOperations{}, results, inputs[0], inputs[1], inputs[2]); }

    long double at(std::size_t row, std::size_t point, std::size_t moved = 0, long double by = 0) const {
        std::array<long double, 3> x{operands[0][point], operands[1][point], operands[2][point]};
        x[moved] += by;
        return expected(static_cast<Opcode>(row), x[0], x[1], x[2]);
    }

    void check_values() const {
        for (std::size_t row = 0; row < results.size(); ++row) {
            auto const found = st::gather(results[row]);
            std::size_t finite = 0;
            for (std::size_t point = 0; point < table_points; ++point) {
                auto const wanted = at(row, point);
                CAPTURE(suri::detail::operation_table[row].name, operands[0][point], operands[1][point], found[point],
                        wanted);
                // Without a fused instruction, a product of up to 9 is rounded before it cancels.
                long double const scale = std::abs(wanted) + (suri::detail::operation_table[row].arity == 3 ? 2 : 0);
                finite += std::isfinite(wanted) ? 1U : 0U;
                if (std::isfinite(wanted))
                    REQUIRE(std::abs(found[point] - wanted) <= 6 * std::numeric_limits<T>::epsilon() * scale);
                else
                    REQUIRE((std::isnan(wanted) ? std::isnan(found[point]) : found[point] == wanted));
            }
            REQUIRE(finite > table_points / 5);
        }
    }

    std::vector<std::uint64_t> bits() const {
        return std::apply([](auto const&... all) { return bits_of(all...); }, results);
    }

    std::array<std::vector<T>, 3> operands{operand(1), operand(2), operand(3)};
    st::Grid<Acc, 1> grid = st::make_grid<Acc>(st::Axis{.cells = table_points});
    std::array<st::Field<T, 1, Acc>, 3> inputs{st::make_field<T>(grid, "a"), st::make_field<T>(grid, "b"),
                                               st::make_field<T>(grid, "c")};
    std::array<st::Field<T, 1, Acc>, operation_count> results = result_fields<T>(grid);
};

template <class Acc, class T>
void check_table() {
    Table<Acc, T> const table;
    st::run(table.stage());
    table.check_values();
#ifdef HAS_JIT
    auto const compiled_in = table.bits();
    for (auto const& result : table.results)
        st::assign(result, 7);
    auto const step = st::make_step(jit::generate(table.stage()));
    st::run(step);
    Form{jit::Options{}}.check(step);
    CHECK((table.bits() == compiled_in));
#endif
}

/// Central differences of `expected` in long double give each partial derivative, and the adjoint sums them.
template <class Acc>
void check_table_derivatives(ad::Code code) {
    Table<Acc, double> const table;
    auto const inputs = ad::wrt(table.inputs[0], table.inputs[1], table.inputs[2]);
    auto const tangent = ad::tangent(table.stage(), inputs, code);
    auto const adjoint = ad::adjoint(table.stage(), inputs, code);
    auto const has_derivative = [](std::size_t row) {
        auto const& info = suri::detail::operation_table[row];
        return info.takes_reals() && !info.yields_condition();
    };

    std::array<Values, 3> sums{Values(table_points), Values(table_points), Values(table_points)};
    for (std::size_t moved = 0; moved < 3; ++moved) {
        for (std::size_t i = 0; i < 3; ++i)
            st::assign(tangent[table.inputs[i]], i == moved ? 1 : 0);
        st::run(tangent);
        for (std::size_t row = 0; row < table.results.size(); ++row) {
            if (!has_derivative(row))
                continue;
            auto const found = st::gather(tangent[table.results[row]]);
            Values seeds(table_points);
            for (std::size_t point = 4; point < table_points; ++point) {
                if (!std::isfinite(table.at(row, point)))
                    continue;
                constexpr long double h = 1e-7L;
                auto const wanted = (table.at(row, point, moved, h) - table.at(row, point, moved, -h)) / (2 * h);
                CAPTURE(suri::detail::operation_table[row].name, moved, table.operands[0][point], found[point], wanted);
                REQUIRE(std::abs(found[point] - wanted) <= 1e-7L * (std::abs(wanted) + 1e-3L));
                seeds[point] = 1 + 0.01 * static_cast<double>(row);
                sums[moved][point] += seeds[point] * found[point];
            }
            st::scatter(adjoint[table.results[row]], seeds);
        }
    }
    st::run(adjoint);
    for (std::size_t moved = 0; moved < 3; ++moved) {
        auto const found = st::gather(adjoint[table.inputs[moved]]);
        for (std::size_t point = 0; point < table_points; ++point)
            REQUIRE(std::abs(found[point] - sums[moved][point]) <= 1e-11 * (std::abs(sums[moved][point]) + 1));
    }
}

struct Composed {
    SURI_FN constexpr void operator()(auto results, auto x, auto k) const {
        auto sine = x(), cosine = x();
        sincos(x, &sine, &cosine);
        next(results[0]) = sine + 2 * cosine;
        next(results[1]) = rsqrt(x);
        next(results[2]) = clamp(x, -1, k) + clamp(0.25, 0.5, x());
        next(results[3]) = lround(x) % 2 + 2 * llround(suri::stencil::Vector{x, x}).y + lround(whole(x)) - whole(x);
        next(results[4]) = select(isnan(x), 1, 0) + select(isinf(x), 2, 0) + select(isfinite(x), 4, 0);
        // Numbers among themselves, and integers, take other paths than fields do.
        next(results[5]) = hypot(k, 2) * sign(whole(x)) + floor(-k) + fma(k, k, 1) * sign(-k);
    }
};

namespace own {

/// A user's helper from before the language had this name.
SURI_FN constexpr auto sign(auto const& x) {
    return select(x < 0, -5, 5);
}

struct WithOwnSign {
    SURI_FN constexpr void operator()(auto x) const { next(x) = sign(x); }
};

} // namespace own

} // namespace

TEMPLATE_LIST_TEST_CASE("every operation gives the reference's values, and the same bits when generated", "",
                        CpuAndGpu) {
    check_table<TestType, double>();
#if !SURI_GPU_COMPILER
    if constexpr (std::same_as<TestType, suri::AccDefault>)
        check_table<TestType, float>();
#endif
}

TEMPLATE_LIST_TEST_CASE("every operation has the reference's derivatives", "", CpuAndGpu) {
    check_table_derivatives<TestType>(ad::Code::interpreted);
    check_table_derivatives<TestType>(ad::Code::generated);
}

TEST_CASE("the functions that are composed of operations agree with the C library") {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    Values const values{0.5, -2.5, 1.75, 0, 1e-320, 3e300, -infinity, infinity, std::nan("")};
    auto const grid = st::make_grid<suri::AccDefault>(st::Axis{.cells = std::ssize(values)});
    auto const x = st::make_field<double>(grid, "x");
    auto const all = result_fields<double>(grid);
    std::array const results{all[0], all[1], all[2], all[3], all[4], all[5]};
    st::scatter(x, values);
    auto const stage = st::stage(Composed{}, results, x, 1.5);
    st::run(stage);
    for (std::size_t i = 0; i < values.size(); ++i) {
        double const v = values[i];
        auto const found = [&](std::size_t result) { return st::gather(results[result])[i]; };
        CAPTURE(v);
        CHECK(found(4) == (std::isnan(v) ? 1 : std::isinf(v) ? 2 : 4));
        if (i >= 3)
            continue;
        check_close(found(0), std::sin(v) + 2 * std::cos(v), 1e-14);
        CHECK((v < 0 ? std::isnan(found(1)) : found(1) == 1 / std::sqrt(v)));
        CHECK(found(2) == std::clamp(v, -1.0, 1.5) + std::min(0.5, v));
        CHECK(found(3) == static_cast<double>(std::lround(v) % 2 + 2 * std::lround(v)));
        CHECK(found(5) == 2.5 * (v >= 1 ? 1 : v <= -1 ? -1 : 0) - 2 - 3.25);
    }
#ifdef HAS_JIT
    auto const bits = [&] { return std::apply([](auto const&... each) { return bits_of(each...); }, results); };
    auto const compiled_in = bits();
    auto const step = st::make_step(jit::generate(stage));
    st::run(step);
    Form{jit::Options{}}.check(step);
    CHECK(bits() == compiled_in);
#endif

    st::run(st::stage(own::WithOwnSign{}, x));
    CHECK(st::gather(x)[1] == -5);
}

} // namespace test
