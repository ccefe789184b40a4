#include "sampler.hpp"

#include "../failure.hpp"

#include <algorithm>
#include <utility>

namespace suri_simd {
namespace {

/// A sample goes on for this effort after a region that is due has begun, unless the region ends before.
constexpr std::uint64_t quota = 1 << 20;

/// Until this effort has been spent, regions that have had less than a quota are traced every time that they run.
constexpr std::uint64_t allowance = 4 * quota;

constexpr std::uint64_t effort_of_ending = 1 << 13;
constexpr std::uint64_t growth = 8;

} // namespace

Sampler::Sampler(Program const& program, std::span<Counter> counters)
    : program_(program), counters_(counters), replay_(program), analyser_(program), sightings_(program.regions.size()),
      spent_on_region_(program.regions.size()) {}

Answer Sampler::take(std::span<std::uint64_t const> trace) {
    chunk_began_ = replay_.effort();
    while (!trace.empty()) {
        if (trace[0] >= program_.blocks.size() || program_.blocks[trace[0]].words >= trace.size())
            throw Failure("the program has overwritten its own trace; look for a write out of bounds, as with "
                          "-fsanitize=address");
        Block const& block = program_.blocks[trace[0]];
        if (block.region != none)
            see(block.region);
        replay_.run(static_cast<Id>(trace[0]), trace.data() + 1);
        trace = trace.subspan(1 + block.words);
        if (replay_.is_full())
            end_sample();
    }
    if (std::ranges::any_of(seen_, [&](Id region) { return needs_more(sightings_[region]); }))
        return Answer::go_on;
    end_sample();
    return Answer::stop;
}

inline void Sampler::see(Id region) {
    Sighting& sighting = sightings_[region];
    sighting.last = replay_.effort();
    if (sighting.first != 0)
        return;
    sighting.first = sighting.last;
    sighting.is_due = std::ranges::any_of(program_.regions[region].triggers,
                                          [&](Id block) { return counters_[block].count > counters_[block].due; });
    seen_.push_back(region);
}

bool Sampler::needs_more(Sighting const& sighting) const {
    return sighting.is_due && sighting.last >= chunk_began_ && replay_.effort() - sighting.first < quota;
}

void Sampler::end_sample() {
    std::vector<bool> is_wanted(program_.instructions.size());
    for (Id const region : seen_)
        for (Id const instruction : program_.regions[region].instructions)
            is_wanted[instruction] = sightings_[region].is_due;
    for (auto const& [instruction, sample] : analyser_.analyse(replay_.graph(), is_wanted)) {
        estimates_[instruction].add(sample, count_of(instruction));
        analysed_ += sample.shares.instances;
    }

    spent_ += replay_.effort() + effort_of_ending;
    for (Id const region : seen_) {
        Sighting const sighting = std::exchange(sightings_[region], {});
        // A region that was there for half of a full sample would not get much further in another.
        bool const is_cut_short = replay_.is_full() && needs_more(sighting) && sighting.first > replay_.effort() / 2;
        spent_on_region_[region] += sighting.is_due ? sighting.last - sighting.first : 0;
        bool const is_cheap = spent_ < allowance && spent_on_region_[region] < quota / 2;
        if (sighting.is_due && !is_cut_short && !is_cheap)
            for (Id const block : program_.regions[region].triggers)
                counters_[block].due = std::max(counters_[block].due, growth * counters_[block].count);
    }
    seen_.clear();
    replay_.clear();
    chunk_began_ = 0;
}

double Sampler::count_of(Id instruction) const {
    Instruction const& counted = program_.instructions[instruction];
    return static_cast<double>(counters_[counted.block].count) * counted.lanes;
}

Observations Sampler::observations() const {
    Observations result;
    for (Id instruction = 0; instruction < program_.instructions.size(); ++instruction)
        result.counts.push_back(count_of(instruction));
    for (auto const& [instruction, estimate] : estimates_)
        result.evidence[instruction] = estimate.at(result.counts[instruction]);
    result.analysed = analysed_;
    return result;
}

} // namespace suri_simd
