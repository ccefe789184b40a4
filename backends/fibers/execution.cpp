#include "execution.hpp"

#include "simulator.hpp"

#include <suri/backends/cpu/kernel_error.hpp>
#include <suri/backends/cpu/sanitizers.hpp>

#include <algorithm>

#include <sys/mman.h>

namespace suri::detail::fibers {
namespace {

using namespace std::chrono_literals;

constexpr int read_and_write = PROT_READ | PROT_WRITE;

/// Each page that is opened alone takes up to two of the 65530 mappings that Linux allows a process.
constexpr std::size_t most_saved_pages = 4096;

// ASan must not check this, because the page may hold a canary.
SURI_NO_SANITIZE void copy_page(std::byte* to, std::byte const* from) {
    auto const* const words = reinterpret_cast<std::uint64_t const volatile*>(from);
    for (std::size_t word = 0, count = page_bytes() / 8; word < count; ++word)
        reinterpret_cast<std::uint64_t*>(to)[word] = words[word];
}

} // namespace

Execution*& Execution::of_this_thread() {
    thread_local Execution* execution = nullptr;
    return execution;
}

Execution::Execution(std::shared_ptr<Operation> operation, cpu::KernelCall const* call, Transfer const* transfer)
    : operation_(std::move(operation)), call_(call), transfer_(transfer), outer_(std::exchange(of_this_thread(), this)),
      is_watching_(can_watch()) {
    watch_memory();
    auto& all = simulator();
    auto const& timeline = *operation_->timeline;
    std::unique_lock lock(all.mutex);
    // Once the operation has opened a page, an access of the host goes unseen. So the host gets time to make its
    // mistake.
    if (std::ranges::find(all.pending, operation_) != all.pending.end())
        all.changed.wait_until(lock, operation_->submitted_at + 20ms,
                               [&] { return all.hurried > operation_->submitted; });

    // The time limit is for kernels that wait for each other in some way that Suri cannot see.
    auto const is_free = [&] { return std::ranges::all_of(all.running, &Execution::lets_others_run_); };
    if (is_watching_ && outer_ == nullptr)
        all.changed.wait_for(lock, 2s, is_free);
    for (auto* const other : all.running)
        other->is_watching_ = is_watching_ = false;
    watches_device_ = is_watching_ && all.timelines.size() > 1 &&
                      std::ranges::any_of(all.timelines, &Timeline::is_asynchronous_on_a_gpu);
    operation_->started = next_tick();
    host_waited_at_start_ = all.waiting_hosts > 0;
    all.running.push_back(this);

    bool const opens_on_demand = watches_device_ && call_ != nullptr;
    if (!opens_on_demand)
        for (auto const& [data, mapping] : all.mappings)
            if (mapping->is_on_device())
                mapping->protect(read_and_write);
    for (auto const& [weak, first, last, is_only_read] : operation_->arguments) {
        auto const mapping = weak.lock();
        if (!mapping)
            continue;
        held_.push_back(mapping);
        if (mapping->handed_out != 0 && mapping->handed_out < operation_->submitted) {
            mapping->set_canaries();
            mapping->protect(opens_on_demand ? PROT_NONE : read_and_write);
        }
        if (mapping->is_on_device()) {
            if (!opens_on_demand)
                watch_canaries(*mapping, first, last);
        } else if (call_ != nullptr &&
                   (opens_on_demand || (is_watching_ && timeline.kind == QueueKind::asynchronous))) {
            mapping->is_watched = mapping->protect(PROT_NONE);
        } else {
            // The host does not run beside a blocking queue, so no fault is needed to tell their accesses apart.
            mapping->protect(read_and_write, first, last);
            watch_canaries(*mapping, first, last);
            for (std::size_t page = first; is_watching_ && call_ != nullptr && timeline.is_default && page < last;
                 ++page)
                save_page(mapping, page, nullptr);
        }
    }
}

Execution::~Execution() {
    of_this_thread() = outer_;
    auto& all = simulator();
    std::lock_guard const lock(all.mutex);
    std::erase(all.running, this);
    std::erase(all.pending, operation_);
    for (auto const& [data, mapping] : all.mappings) {
        if (mapping->is_on_device() && all.running.empty())
            mapping->protect(PROT_NONE);
        else if (mapping->is_watched)
            all.watch_host(*mapping);
    }
    all.changed.notify_all();
}

void Execution::watch_canaries(Mapping& mapping, std::size_t first_page, std::size_t last_page) {
    constexpr std::size_t nearest = 16;
    auto const& [before, after] = mapping.canaries;
    for (auto const bytes : {before.bytes.last(lesser(before.bytes.size(), nearest)),
                             after.bytes.first(lesser(after.bytes.size(), nearest))})
        if (!bytes.empty() && !cpu::under_asan() && mapping.page_of(&bytes.front()) >= first_page &&
            mapping.page_of(&bytes.back()) < last_page)
            near_canaries_.emplace_back(Canary{bytes, before.pattern}, &mapping);
}

std::string Execution::find_near_overrun() {
    // NOLINTNEXTLINE(modernize-loop-convert): reading a canary may fault, and that may add to the list
    for (std::size_t i = 0; i < near_canaries_.size(); ++i) {
        if (auto const [canary, mapping] = near_canaries_[i]; canary.damage() != nullptr) {
            std::lock_guard const lock(simulator().mutex);
            mapping->protect(read_and_write);
            if (auto overrun = mapping->find_overrun(); !overrun.empty())
                return overrun;
        }
    }
    return {};
}

void Execution::save_page(std::shared_ptr<Mapping> const& mapping, std::size_t page, void const* address) {
    auto const [entry, is_new] = saved_.try_emplace(mapping->page_start(page));
    if (is_new && saved_.size() <= most_saved_pages) {
        entry->second = {mapping, std::unique_ptr<std::byte[]>(new std::byte[page_bytes()]), address, caller};
        copy_page(entry->second.before.get(), entry->first);
    } else if (is_new) {
        saved_.erase(entry);
    }
}

void Execution::open_page(std::shared_ptr<Mapping> const& mapping, void const* address) {
    std::size_t const page = mapping->page_of(address);
    if (is_watching_ && !saved_.contains(mapping->page_start(page)))
        watch_canaries(*mapping, page, page + 1);
    if (is_watching_ && call_ != nullptr && saved_.size() < most_saved_pages &&
        mapping->protect(read_and_write, page, page + 1))
        save_page(mapping, page, address);
    else
        mapping->protect(read_and_write);
    if (std::ranges::find(held_, mapping) == held_.end())
        held_.push_back(mapping);
}

void Execution::note_atomic(void const* address, int bytes) {
    if (!saved_.empty() || watches_device_ || operation_->timeline->kind == QueueKind::asynchronous)
        atomics_[static_cast<std::byte const*>(address)] = bytes;
}

void Execution::stop_watching() {
    if (lets_others_run_)
        return;
    std::lock_guard const lock(simulator().mutex);
    is_watching_ = false;
    lets_others_run_ = true;
    simulator().changed.notify_all();
}

Execution::Footprint Execution::footprint_of_kernel() {
    Footprint footprint;
    for (auto const& [start, saved] : saved_) {
        PageUse use{operation_, {}, ByteSet::differences(saved.before.get(), start)};
        use.is_certain = saved.mapping->is_on_device() || operation_->timeline->kind == QueueKind::blocking ||
                         (host_waited_at_start_ && simulator().host_resumed < operation_->started);
        if (saved.first_address != nullptr) {
            auto const byte = static_cast<std::size_t>(static_cast<std::byte const*>(saved.first_address) - start);
            use.touched.insert(byte, byte + 1);
            use.first_thread = cpu::caller_name(*call_, saved.first_caller);
        }
        for (auto at = atomics_.lower_bound(start); at != atomics_.end() && at->first < start + page_bytes(); ++at) {
            auto const byte = static_cast<std::size_t>(at->first - start);
            use.touched.erase(byte, byte + static_cast<std::size_t>(at->second));
            use.written.erase(byte, byte + static_cast<std::size_t>(at->second));
        }
        footprint.emplace(std::pair(saved.mapping.get(), saved.mapping->page_of(start)), std::move(use));
    }
    return footprint;
}

Execution::Footprint Execution::footprint_of_copy() {
    Footprint footprint;
    auto const add = [&](std::byte const* first_row, Vec<4> const& pitches, ByteSet PageUse::* set) {
        auto const mapping = simulator().find(first_row);
        if (!mapping || !mapping->is_own())
            return;
        if (!watches_device_ && (mapping->is_on_device() || !operation_->timeline->is_asynchronous_on_a_gpu()))
            return;
        Vec<4> rows = transfer_->extents;
        rows[0] = 1;
        Vec<4> row;
        do {
            auto const* at = first_row + dot(row, pitches);
            for (auto const* const end = at + transfer_->extents[0]; at < end && mapping->is_in_pages(at);) {
                std::size_t const page = mapping->page_of(at);
                auto const* const start = mapping->page_start(page);
                auto const* const stop = lesser(end, start + page_bytes());
                auto& use = footprint.try_emplace({mapping.get(), page}, PageUse{operation_}).first->second;
                (use.*set).insert(static_cast<std::size_t>(at - start), static_cast<std::size_t>(stop - start));
                at = stop;
            }
        } while (advance(row, rows));
    };
    add(transfer_->from, transfer_->from_pitches, &PageUse::touched);
    add(transfer_->to, transfer_->to_pitches, &PageUse::written);
    return footprint;
}

void Execution::record(Mapping& mapping, std::size_t page, PageUse use) {
    constexpr std::size_t most_uses = 8;
    auto& timeline = *operation_->timeline;
    auto& uses = mapping.uses[page];
    for (auto const& earlier : uses) {
        auto const byte = precedes(*earlier.operation, *operation_) ? std::nullopt : use.conflict_with(earlier);
        if (!byte)
            continue;
        auto const& other = *earlier.operation->timeline;
        timeline.report(timeline.is_default || other.is_default || !use.is_certain || !earlier.is_certain,
                        operation_->name + earlier.operation->name,
                        join({use.culprit(*byte), use.written.contains(*byte) ? " writes " : " reads ",
                              mapping.describe(mapping.page_start(page) + *byte), ", which ", earlier.culprit(*byte),
                              earlier.written.contains(*byte) ? " writes" : " reads",
                              " on another queue, with no event between them; call wait_for(second, record(first))",
                              (timeline.is_default ? timeline : other).hint()}));
    }
    std::erase_if(uses, [&](PageUse const& earlier) {
        return earlier.operation->timeline == operation_->timeline && use.written.includes(earlier.written) &&
               (use.touched.includes(earlier.touched) || use.written.includes(earlier.touched));
    });
    if (uses.size() == most_uses)
        uses.erase(uses.begin());
    uses.push_back(std::move(use));
    mapping.is_watched = !mapping.is_on_device();
}

void Execution::finish() {
    auto& all = simulator();
    std::lock_guard const lock(all.mutex);
    auto& timeline = *operation_->timeline;
    if (!watches_device_ || call_ == nullptr)
        for (auto const& [data, mapping] : all.mappings)
            if (mapping->is_on_device())
                held_.push_back(mapping);
    for (auto const& mapping : held_) {
        if (watches_device_ || !mapping->is_on_device() || all.running.size() > 1)
            mapping->protect(read_and_write);
        if (auto const overrun = mapping->find_overrun(); !overrun.empty())
            timeline.report(false, {}, join({operation_->name, " ", overrun}));
    }
    if (is_watching_ && !has_fenced_) {
        auto footprint = call_ != nullptr ? footprint_of_kernel() : footprint_of_copy();
        for (auto const& access : operation_->host_accesses)
            if (auto const mapping = all.find(access.address))
                if (auto const use = footprint.find({mapping.get(), mapping->page_of(access.address)});
                    use != footprint.end())
                    Operation::judge(access, *mapping, use->second);
        for (auto& [place, use] : footprint)
            record(*place.first, place.second, std::move(use));
    }
    if (!timeline.failure.empty())
        throw Error(std::exchange(timeline.failure, {}));
}

} // namespace suri::detail::fibers
