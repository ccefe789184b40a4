#include "block_list.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace suri::detail::cpu {

std::optional<ThreadRange> UnclaimedBlocks::claim(Index first, Index last) {
    std::lock_guard const lock(mutex_);
    auto const range = std::ranges::upper_bound(ranges_, first, {}, &ThreadRange::last);
    if (range == ranges_.end() || range->first >= last)
        return std::nullopt;
    ThreadRange const claimed{greater(range->first, first), lesser(range->last, last), 0};
    ThreadRange const before{range->first, claimed.first, 0};
    range->first = claimed.last;
    auto const after = range->first == range->last ? ranges_.erase(range) : range;
    if (before.first < before.last)
        ranges_.insert(after, before);
    return claimed;
}

BlockList::Permutation::Permutation(Index count, std::uint64_t seed) : count_(count) {
    if (seed == 0)
        return;
    std::mt19937_64 random(seed);
    at_ = static_cast<Index>(random() >> 1U) % count;
    step_ = static_cast<Index>(random() >> 1U) % count;
    while (std::gcd(step_, count) != 1)
        ++step_;
}

BlockList::BlockList(KernelCall const& call, Index first, Index last)
    : runs_rows(call.run_rows != nullptr), call_(call), first_(first), last_(last) {
    if (call.checker != nullptr)
        order_.emplace(last - first, call.checker->seed);
    else if (call.unclaimed == nullptr)
        put_back({first, last, 0});
}

std::optional<ThreadRange> BlockList::take() {
    if (call_.checker != nullptr)
        return take_in_seeded_order();
    if (depth_ > 0)
        return stack_[--depth_];
    return call_.unclaimed != nullptr ? call_.unclaimed->claim(first_, last_) : std::nullopt;
}

void BlockList::put_back(ThreadRange const& range) {
    if (range.first < range.last && range.first_thread < call_.threads)
        stack_[depth_++] = range;
}

bool BlockList::find_more() {
    if (call_.checker != nullptr) {
        if (skipped_.empty()) {
            skipped_.assign(static_cast<std::size_t>(last_ - first_), true);
            for (Index left = last_ - first_ - taken_; order_ && left > 0; --left)
                skipped_[static_cast<std::size_t>(order_->next())] = false;
            order_.emplace(last_ - first_, 0);
        }
        return taken_ < last_ - first_;
    }
    if (depth_ == 0 && call_.unclaimed != nullptr)
        if (auto const range = call_.unclaimed->claim(0, INT64_MAX))
            put_back(*range);
    return depth_ > 0;
}

std::optional<ThreadRange> BlockList::take_in_seeded_order() {
    while (order_ && taken_ < last_ - first_) {
        if (Index const block = order_->next(); skipped_.empty() || !skipped_[static_cast<std::size_t>(block)]) {
            ++taken_;
            return ThreadRange{first_ + block, first_ + block + 1, 0};
        }
    }
    return std::nullopt;
}

} // namespace suri::detail::cpu
