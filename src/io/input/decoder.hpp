#pragma once

#include "array_file.hpp"

#include <cmath>
#include <span>

namespace suri::detail::input {

/// Turns stored numbers into the values that they mean, by the CF conventions: missing and invalid ones become NaN, and
/// packed ones are unpacked.
class Decoder {
public:
    /// Records what has been seen among the values that were not marked as missing.
    struct Validity {
        bool has_valid = false;
        bool has_invalid = false;
    };

    Decoder(Variable const& variable, Warnings& warnings);

    /// Coordinates need this, since files often claim -180 to 180 for longitudes that run to 360.
    void ignore_valid_range();

    void operator()(std::span<double> values);

    Validity validity() const { return validity_; }

private:
    struct Range {
        double min;
        double max;

        bool contains(double value) const { return value >= min && value <= max; }
    };

    double with_true_sign(double stored) const;
    void find_markers(Variable const& variable);
    void find_valid_range(Variable const& variable, Warnings& warnings);
    Range packed_from(Range unpacked) const;

    NumberType type_;
    double least_ = 0; ///< This is the least integer that the type holds, allowing for `_Unsigned`.
    double count_ = 0; ///< The type holds so many different integers.
    bool changes_sign_ = false;
    double scale_;
    double offset_;
    std::vector<double> markers_;
    Range valid_{-HUGE_VAL, HUGE_VAL};      ///< This range is in stored units.
    Range also_valid_{HUGE_VAL, -HUGE_VAL}; ///< If the range's units are in doubt, this is its other reading.
    Validity validity_;
};

} // namespace suri::detail::input
