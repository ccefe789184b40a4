// Random expressions under random splits. One compiled-in functor serves them all, since it follows a list.
#include "support.hpp"

#include <algorithm>

namespace test {
namespace {

struct Instruction {
    int code;
    int a, b, c; ///< places in the pool
    int x, y, z;
    double literal;
};

constexpr int largest_pool = 48;
constexpr int codes = 20;
int pool_size = 0;
std::vector<Instruction> instructions;

struct Follow {
    template <class F>
    constexpr void operator()(F fields, auto in_place, auto number, auto fixed, auto scalar) const {
        decltype(in_place()) pool[largest_pool]{in_place(), fields[0](), fields[1](), number(), fixed(), scalar()};
        if (std::is_constant_evaluated()) {
            // The footprint of any list.
            for (int corner = 0; corner < 2; ++corner)
                for (auto const& field : fields)
                    pool[0] += field(4 * corner - 2, 2 * corner - 1, 2 * corner - 1);
            pool[1] = pool[2] = pool[0];
        } else {
            for (int next = 0; auto const& instruction : instructions)
                pool[next++ % pool_size] = value_of(instruction, pool, fields);
            for (int place = 3; place < pool_size; ++place)
                pool[place % 3] += pool[place];
        }
        next(fields[0]) = pool[0];
        next(fields[1]) = pool[1];
        next(in_place) = pool[2];
    }

    template <class Value>
    static Value value_of(Instruction const& it, Value const* pool, auto const& fields) {
        auto const a = pool[it.a], b = pool[it.b], c = pool[it.c];
        auto const read = [&](int sign) {
            return fields[static_cast<std::size_t>(it.a % 2)](sign * it.x, sign * it.y, sign * it.z);
        };
        // clang-format off
        switch (it.code) {
        case 0:  return a + b;
        case 1:  return a - b;
        case 2:  return a * b;
        case 3:  return a / (1 + b * b);
        case 4:  return mul_add(a, b, c);
        case 5:  return mul_add(a, it.literal, -c);
        case 6:  return min(a, b) - max(b, c);
        case 7:  return select(a < b || b == c, a, -c);
        case 8:  return sqrt(abs(a)) + b;
        case 9:  return sin(a) * exp(-abs(b));
        case 10: return pow(tanh(a), it.x + 2) + b;
        case 11: return a * it.literal + b;
        case 12: return (it.literal - a) + (b + it.literal);
        case 13: return a / (1 + it.literal * it.literal) - c;
        case 14: return whole(4 * a) % 3 + b;
        case 15: return read(1) * a + b;
        default: return (read(1) - read(-1)) * 0.75 + c;
        }
        // clang-format on
    }
};

void draw_instructions(std::mt19937& random, int values, unsigned least, unsigned most) {
    constexpr double literals[] = {0, -0.0, 1, -1, 0.1, 2, 1e-3};
    auto const below = [&](int count) { return static_cast<int>(random() % static_cast<unsigned>(count)); };
    pool_size = values;
    instructions.resize(least + random() % (most - least));
    for (auto& it : instructions)
        it = {below(codes), below(pool_size), below(pool_size), below(pool_size),
              below(5) - 2, below(3) - 1,     below(3) - 1,     literals[below(7)]};
}

template <class Acc, class T>
std::vector<std::uint64_t> follow(Form const& form, bool must_be_cut = false) {
    st::Axis const thin{.cells = 3, .periodic = true};
    auto const grid = st::make_grid<Acc>(st::Axis{.cells = 35, .periodic = true}, thin, thin);
    std::array const fields{noisy(st::make_field<T>(grid, "a"), 1), noisy(st::make_field<T>(grid, "b"), 2)};
    auto const in_place = noisy(st::make_field<T>(grid, "c"), 3);
    auto const step = st::make_step(
        form(st::stage(Follow{}, fields, in_place, 0.3, jit::fixed(-0.7), st::make_scalar(grid, "s", 0.9))));
    st::run(step, 1, {.fused_steps = 1});
    form.check(step);
    if (must_be_cut)
        check_message(st::explanation(step), {"values between them"});
    return bits_of(fields[0], fields[1], in_place);
}

template <class Acc, class T>
void compare_at_random(unsigned first_seed, unsigned seeds) {
    for (unsigned seed = first_seed; seed < first_seed + seeds; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        draw_instructions(random, 8, 10, 100);
        jit::Options const options{.split = seed % 4 != 0 ? jit::Split::random : static_cast<jit::Split>(random() % 4),
                                   .reads = static_cast<jit::Reads>(random() % 3),
                                   .seed = random()};
        REQUIRE(follow<Acc, T>({options}) == follow<Acc, T>({}));
    }
}

} // namespace

TEST_CASE("generated code agrees with the functor on random expressions and splits", "[jit]") {
    char const* const asked = std::getenv("SURI_TEST_SEEDS");
    auto const seeds = static_cast<unsigned>(asked != nullptr ? std::stoi(asked) : 12);
    compare_at_random<suri::AccDefault, double>(0, seeds);
    compare_at_random<suri::AccDefault, float>(1000, seeds / 2);
    compare_at_random<suri::AccFibers, double>(2000, seeds);
}

TEST_CASE("the model's own cuts of large random expressions change no bit", "[jit]") {
    for (unsigned seed = 0; seed < 4; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        draw_instructions(random, largest_pool, 200, 400);
        auto const expected = follow<suri::AccDefault, double>({});
        REQUIRE(std::ranges::count(expected, bits_of_nan) < std::ssize(expected) / 10);
        CHECK(follow<suri::AccDefault, double>({jit::Options{}}, true) == expected);
        auto narrow = jit::gpu("H100");
        narrow.thread_registers = 32 + 8 * Index{seed};
        CHECK(follow<suri::AccFibers, double>({jit::Options{.gpu = narrow}}, true) ==
              follow<suri::AccFibers, double>({}));
    }
}

} // namespace test
