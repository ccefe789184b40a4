// The types in which files store numbers.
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

/// Null if there is no such type.
LoadNumber loader_of(NumberType type, bool big_endian = false);

/// The nearest real number of 2, 4 or 8 bytes, or the number itself if it is beyond their normal range.
double rounded_to(int bytes, double number);

/// What NetCDF stores where nothing was written. Bytes have none, since data may need all of their values.
std::optional<double> netcdf_default_fill(NumberType type);

} // namespace suri::detail::input
