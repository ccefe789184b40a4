#include <suri/port/executors.hpp>

#include <cmath>
#include <mutex>

namespace suri::detail::port {
namespace {

double sum_of_group(double const* values) {
    double four[4];
    for (int lane = 0; lane < 4; ++lane)
        four[lane] = (values[lane] + values[lane + 4]) + (values[lane + 8] + values[lane + 12]);
    return (four[0] + four[2]) + (four[1] + four[3]);
}

} // namespace

RowTotals::RowTotals(Call const& call, Superaccumulator* totals)
    : sums_magnitudes_(call.sums_magnitudes), totals_(totals) {
    if (totals == nullptr)
        return;
    parts_.reserve(call.totals.size());
    for (auto const& total : call.totals)
        parts_.emplace_back(total.kind);
}

RowTotals::~RowTotals() {
    static std::mutex mutex;
    for (auto& part : parts_) {
        part.flush();
        std::lock_guard const lock(mutex);
        part.accumulator.merge_into(*totals_++);
    }
}

void RowTotals::add(double* values, Index first, Index last) {
    Index const count = last - first;
    for (auto& part : parts_) {
        double* const own = std::exchange(values, values + length);
        if (part.kind != Reduction::sum) {
            part.accumulator.add(ElementType::float64, own, count);
            continue;
        }
        for (Index i = 0; i < count && sums_magnitudes_; ++i)
            own[i] = std::abs(own[i]);
        if (part.count + length / group + Index{2} * group > length)
            part.flush();
        Index i = 0;
        for (; i < count && (first + i) % group != 0; ++i)
            part.sums[part.count++] = own[i];
        for (; i + group <= count; i += group)
            part.sums[part.count++] = sum_of_group(own + i);
        for (; i < count; ++i)
            part.sums[part.count++] = own[i];
    }
}

} // namespace suri::detail::port
