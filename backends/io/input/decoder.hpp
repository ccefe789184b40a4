#pragma once

#include "array_file.hpp"

#include <cmath>
#include <span>

namespace suri::detail::input {

/// Turns stored numbers into the values that they mean, by the CF conventions: missing and invalid ones become NaN, and
/// packed ones are unpacked.
class Decoder {
public:
    Decoder(Variable const& variable, Warnings& warnings);

    /// For coordinates, since files often claim -180 to 180 for longitudes that run to 360.
    void ignore_valid_range();

    void operator()(std::span<double> values) const;

private:
    double with_true_sign(double stored) const;
    void find_markers(Variable const& variable);
    void find_valid_range(Variable const& variable, Warnings& warnings);
    bool is_in_unpacked_units(Variable const& variable, std::span<double const> bounds, Warnings& warnings) const;

    NumberType type_;
    double least_ = 0; ///< of the integers that the type holds, once `_Unsigned` is heeded
    double count_ = 0; ///< of those integers
    bool changes_sign_ = false;
    double scale_;
    double offset_;
    std::vector<double> markers_;
    double valid_min_ = -HUGE_VAL; ///< in stored units
    double valid_max_ = HUGE_VAL;
};

} // namespace suri::detail::input
