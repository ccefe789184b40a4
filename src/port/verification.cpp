#include "verification.hpp"

#include <suri/core/error.hpp>

#include <cmath>
#include <cstdio>
#include <cstring>

namespace suri::detail::port {
namespace {

template <class T>
double load_as(std::byte const* bytes) {
    T value{};
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<double>(value);
}

double number_at(Access const& access, std::byte const* bytes) {
    switch (access.touched.element_bytes) {
    case 1:
        return load_as<std::int8_t>(bytes);
    case 2:
        return load_as<std::int16_t>(bytes);
    case 4:
        return access.is_real ? load_as<float>(bytes) : load_as<std::int32_t>(bytes);
    default:
        return access.is_real ? load_as<double>(bytes) : load_as<std::int64_t>(bytes);
    }
}

void check_equal(char const* stage, double fortran, double translated, double allowed, auto const& what) {
    if (fortran == translated || std::abs(fortran - translated) <= allowed ||
        (std::isnan(fortran) && std::isnan(translated)))
        return;
    char values[100];
    std::snprintf(values, sizeof values, " is %.17g in the Fortran, but %.17g in the stage", fortran, translated);
    fail({stage, ": ", what(), +values});
}

std::string element_name(Access const& access, Index address) {
    auto const& array = access.array;
    std::string subscripts;
    Index rest = address - array.section.first();
    for (int axis = array.rank - 1; axis >= 0; --axis) {
        Index const pitch = array.section.pitches[axis];
        Index const steps = pitch == 0 ? 0 : rest / std::abs(pitch);
        rest -= steps * std::abs(pitch);
        Index const subscript = array.lower[axis] + (pitch < 0 ? array.section.extents[axis] - 1 - steps : steps);
        subscripts = join({axis > 0 ? ", " : "", subscript, subscripts});
    }
    return join({access.name, "(", subscripts, ")"});
}

} // namespace

Snapshot::Snapshot(Call const& call) : stage_(call.code->name) {
    for (auto const& access : call.accesses) {
        if (!access.writes)
            continue;
        auto& bytes = parts_.emplace_back(Part{access, {}}).bytes;
        for_elements(access.touched, [&](Indices const& /*at*/, Index address) {
            bytes.insert(bytes.end(), pointer_to(address), pointer_to(address + access.touched.element_bytes));
        });
    }
}

void Snapshot::restore() const {
    for (auto const& part : parts_) {
        auto const size = static_cast<std::size_t>(part.access.touched.element_bytes);
        auto const* next = part.bytes.data();
        for_elements(part.access.touched, [&](Indices const& /*at*/, Index address) {
            std::memcpy(pointer_to(address), std::exchange(next, next + size), size);
        });
    }
}

void Snapshot::move_to(Index address) {
    for (auto& part : parts_)
        part.access.touched.address += address - std::exchange(part.access.array.section.address, address);
}

void Snapshot::compare(double tolerance) const {
    for (auto const& part : parts_) {
        auto const& access = part.access;
        double greatest = 0;
        for_elements(access.touched, [&](Indices const& /*at*/, Index address) {
            double const size = std::abs(number_at(access, pointer_to(address)));
            greatest = access.is_real && std::isfinite(size) ? greater(greatest, size) : greatest;
        });
        auto const* next = part.bytes.data();
        for_elements(access.touched, [&](Indices const& /*at*/, Index address) {
            check_equal(stage_, number_at(access, pointer_to(address)), number_at(access, next), tolerance * greatest,
                        [&] { return element_name(access, address); });
            next += access.touched.element_bytes;
        });
    }
}

void Verification::compare(std::span<double const> fortran, double tolerance) const {
    arrays.compare(tolerance);
    for (std::size_t n = 0; n < fortran.size(); ++n) {
        if (std::isinf(results[n]) && call.only_reduces())
            continue; // The Fortran's result would be taken in any case.
        double allowed = tolerance * std::abs(fortran[n]);
        // The Fortran rounds after each term. This is the classical bound on its error.
        if (n < call.totals.size() && call.totals[n].kind == Reduction::sum)
            allowed = (tolerance + static_cast<double>(product(call.extents) + 8) * call.totals[n].epsilon) *
                      (std::abs(magnitudes[n] - call.totals[n].initial) + std::abs(call.totals[n].initial));
        check_equal(call.code->name, fortran[n], results[n], allowed, [&] { return call.result_names[n]; });
    }
}

} // namespace suri::detail::port
