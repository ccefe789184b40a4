// Describes the types in which files store numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace suri::detail::input {

struct NumberType {
    enum class Kind : std::uint8_t { none, signed_integer, unsigned_integer, real };

    Kind kind = Kind::none;
    int bytes = 0;

    bool is_number() const { return kind != Kind::none; }
    bool is_real() const { return kind == Kind::real; }
    bool is_integer() const { return is_number() && !is_real(); }
};

using LoadNumber = double (*)(std::byte const*);

/// Returns null if there is no such type.
LoadNumber loader_of(NumberType type, bool big_endian = false);

/// Rounds to a floating-point type of 2, 4 or 8 bytes. A number beyond that type's normal range is returned unchanged.
double rounded_to(int bytes, double number);

/// Returns what NetCDF stores where nothing was written. Bytes have no such value, since data may need all 256.
std::optional<double> netcdf_default_fill(NumberType type);

} // namespace suri::detail::input
