#include "number_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace suri::detail::input {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Decodes IEEE's binary16, which C++20 lacks.
struct Half {
    explicit operator double() const {
        int const exponent = bits >> 10 & 31;
        int const fraction = bits & 1023;
        double const size = exponent == 31  ? (fraction == 0 ? HUGE_VAL : NAN)
                            : exponent == 0 ? std::ldexp(fraction, -24)
                                            : std::ldexp(fraction + 1024, exponent - 25);
        return bits >> 15 == 0 ? size : -size;
    }

    std::uint16_t bits;
};

template <class T, bool BigEndian>
double load_number(std::byte const* at) {
    std::array<std::byte, sizeof(T)> bytes;
    std::memcpy(bytes.data(), at, sizeof(T));
    if constexpr (BigEndian)
        std::ranges::reverse(bytes);
    return static_cast<double>(std::bit_cast<T>(bytes));
}

template <class... Types>
LoadNumber loader_among(int bytes, bool big_endian) {
    LoadNumber found = nullptr;
    ((found = bytes != sizeof(Types) ? found : big_endian ? load_number<Types, true> : load_number<Types, false>), ...);
    return found;
}

} // namespace

LoadNumber loader_of(NumberType type, bool big_endian) {
    if (type.kind == NumberType::Kind::signed_integer)
        return loader_among<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(type.bytes, big_endian);
    if (type.kind == NumberType::Kind::unsigned_integer)
        return loader_among<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(type.bytes, big_endian);
    return type.is_real() ? loader_among<Half, float, double>(type.bytes, big_endian) : nullptr;
}

double rounded_to(int bytes, double number) {
    if (bytes > 4 || !std::isnormal(number))
        return number;
    int const digits = bytes == 4 ? 24 : 11;
    int const greatest_exponent = bytes == 4 ? 127 : 15;
    int const exponent = std::ilogb(number);
    if (exponent > greatest_exponent || exponent <= -greatest_exponent)
        return number;
    return std::ldexp(std::nearbyint(std::ldexp(number, digits - 1 - exponent)), exponent + 1 - digits);
}

std::optional<double> netcdf_default_fill(NumberType type) {
    if (type.is_real())
        return 9.9692099683868690e+36;
    if (!type.is_number() || type.bytes == 1)
        return {};
    double const count = std::ldexp(1, 8 * type.bytes);
    return type.kind == NumberType::Kind::signed_integer ? 1 - count / 2 : count - 1;
}

} // namespace suri::detail::input
