#include "decoder.hpp"

#include "cf.hpp"

#include <suri/io/number.hpp>

#include <algorithm>
#include <cfloat>
#include <charconv>

namespace suri::detail::input {
namespace {

/// Some programs write numbers as text.
Attribute numeric_attribute(Variable const& variable, char const* name) {
    auto attribute = variable.attribute(name);
    for (auto const& word : words_of(attribute.text, " ,[]"))
        if (double number = 0; read_number(word, number).ec == std::errc{})
            attribute.numbers.push_back(number);
    return attribute;
}

double packing_factor(Variable const& variable, char const* name, double otherwise) {
    auto const numbers = numeric_attribute(variable, name).numbers;
    for (double const number : numbers)
        if (!std::isfinite(number) || number != numbers[0])
            variable.refuse({"has a ", name, " that is not one finite number; unpack it, and save the values"});
    return numbers.empty() ? otherwise : numbers[0];
}

/// Returns the double that has the same shortest digits as a float, such as 1e20 for 1e20f.
double with_digits_of_float(double number) {
    char text[32];
    auto const* const end = std::to_chars(text, text + sizeof text, static_cast<float>(number)).ptr;
    read_number({text, end}, number);
    return number;
}

} // namespace

Decoder::Decoder(Variable const& variable, Warnings& warnings)
    : type_(variable.type), scale_(packing_factor(variable, "scale_factor", 1)),
      offset_(packing_factor(variable, "add_offset", 0)) {
    if (type_.is_integer()) {
        bool const is_signed = type_.kind == NumberType::Kind::signed_integer;
        changes_sign_ = lower_text(variable, "_Unsigned") == (is_signed ? "true" : "false");
        count_ = std::ldexp(1, 8 * lesser(type_.bytes, 8));
        least_ = is_signed != changes_sign_ ? -count_ / 2 : 0;
    }
    find_markers(variable);
    find_valid_range(variable, warnings);
}

void Decoder::ignore_valid_range() {
    valid_ = {-HUGE_VAL, HUGE_VAL};
}

void Decoder::operator()(std::span<double> values) {
    bool const is_packed = scale_ != 1 || offset_ != 0;
    if (!is_packed && !changes_sign_ && markers_.empty() && std::isinf(valid_.min) && std::isinf(valid_.max))
        return;
    for (double& value : values) {
        if (std::isnan(value))
            continue;
        value = with_true_sign(value);
        bool const is_marked = std::ranges::find(markers_, value) != markers_.end();
        bool const is_valid = valid_.contains(value) || also_valid_.contains(value);
        if (!is_marked)
            (is_valid ? validity_.has_valid : validity_.has_invalid) = true;
        if (is_marked || !is_valid)
            value = NAN;
        else if (is_packed)
            value = value * scale_ + offset_;
    }
}

double Decoder::with_true_sign(double stored) const {
    if (!changes_sign_)
        return stored;
    return stored < least_ ? stored + count_ : stored >= least_ + count_ ? stored - count_ : stored;
}

void Decoder::find_markers(Variable const& variable) {
    for (char const* name : {"_FillValue", "missing_value"}) {
        auto const attribute = numeric_attribute(variable, name);
        for (double const marker : attribute.numbers) {
            if (std::isnan(marker))
                continue;
            markers_.push_back(std::abs(marker) < count_ ? with_true_sign(marker) : marker);
            if (!type_.is_real())
                continue;
            // The marker and the values may have been rounded to different precisions.
            markers_.insert(markers_.end(), {rounded_to(type_.bytes, marker), rounded_to(4, marker)});
            if (attribute.type.is_real() && attribute.type.bytes == 4)
                markers_.push_back(with_digits_of_float(marker));
        }
    }
    if (variable.default_fill && variable.attribute("_FillValue").numbers.empty())
        markers_.push_back(*variable.default_fill);
    std::ranges::sort(markers_);
    markers_.erase(std::unique(markers_.begin(), markers_.end()), markers_.end());
}

void Decoder::find_valid_range(Variable const& variable, Warnings& warnings) {
    double bounds[] = {-HUGE_VAL, HUGE_VAL};
    bool has_other_type = false;
    auto const take = [&](Attribute const& attribute, std::size_t from, int side) {
        double const bound = attribute.numbers[from];
        if (std::isnan(bound))
            return;
        bool const has_stored_type = attribute.type.is_integer() && attribute.type.bytes == type_.bytes;
        bounds[side] = has_stored_type ? with_true_sign(bound) : bound;
        has_other_type = has_other_type || !has_stored_type;
        // A float's last digits must not cut off the double that it was rounded from.
        if (type_.is_real() && type_.bytes > 4 && attribute.type.is_real() && attribute.type.bytes == 4)
            bounds[side] =
                side == 0 ? lesser(bound, with_digits_of_float(bound)) : greater(bound, with_digits_of_float(bound));
    };
    if (auto const range = numeric_attribute(variable, "valid_range"); range.numbers.size() == 2) {
        take(range, 0, 0);
        take(range, 1, 1);
    } else {
        for (int const side : {0, 1})
            if (auto const one = numeric_attribute(variable, side == 0 ? "valid_min" : "valid_max");
                one.numbers.size() == 1)
                take(one, 0, side);
    }

    bool const is_packed = type_.is_integer() && (scale_ != 1 || offset_ != 0) && scale_ != 0;
    if (is_packed && has_other_type && bounds[0] <= bounds[1]) {
        // CF gives the range in the stored type and units, but many files give it in another type and unpacked units.
        valid_ = packed_from({bounds[0], bounds[1]});
        if (std::ranges::all_of(bounds, [&](double bound) {
                return std::isinf(bound) || (bound == std::trunc(bound) && bound >= least_ && bound < least_ + count_);
            })) {
            also_valid_ = {bounds[0], bounds[1]};
            warnings.push_back(join({"the valid range of ", variable.description(), " could be in packed or unpacked ",
                                     "units, so only values that are outside it in both become NaN; integers of the ",
                                     "dataset's type would make that clear"}));
        }
    } else if (bounds[0] > bounds[1] || (count_ == 256 && least_ < 0 && bounds[1] == 255)) {
        warnings.push_back(join({"the valid range of ", variable.description(), ", ", bounds[0], " to ", bounds[1],
                                 ", does not suit its type, and is ignored; unsigned integers need _Unsigned"}));
    } else {
        valid_.min = type_.is_real() ? rounded_to(type_.bytes, bounds[0]) : bounds[0];
        valid_.max = type_.is_real() ? rounded_to(type_.bytes, bounds[1]) : bounds[1];
    }
}

/// Bounds and offsets are often floats, whose rounding must not cut off the last valid integer.
Decoder::Range Decoder::packed_from(Range unpacked) const {
    auto const packed = [&](double bound, double outwards) {
        return (bound + outwards * FLT_EPSILON * (std::abs(bound) + std::abs(offset_)) - offset_) / scale_;
    };
    double const from_min = std::isinf(unpacked.min) ? unpacked.min / scale_ : packed(unpacked.min, -2);
    double const from_max = std::isinf(unpacked.max) ? unpacked.max / scale_ : packed(unpacked.max, 2);
    return {lesser(from_min, from_max), greater(from_min, from_max)};
}

} // namespace suri::detail::input
