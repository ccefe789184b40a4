// Decides which stretches of the run are traced, and gathers what they show.
//
// A region is sampled when it first runs, and again whenever its count has grown several times over. The cost of the
// samples so grows with the logarithm of the run's length.
#pragma once

#include "../analysis/analyser.hpp"
#include "../runtime/channel.hpp"
#include "estimate.hpp"
#include "replay.hpp"

namespace suri_simd {

struct Observations {
    std::vector<double> counts;      ///< of each instruction's instances
    std::map<Id, Evidence> evidence; ///< scaled to those counts
    double analysed = 0;             ///< instances
};

class Sampler {
public:
    Sampler(Program const& program, std::span<Counter> counters);

    /// Replays the next chunk of the trace, and says whether the sample needs more.
    Answer take(std::span<std::uint64_t const> trace);

    /// Analyses what has been traced. A region whose sample is cut short stays due.
    void end_sample();

    Observations observations() const;

private:
    /// The efforts at which a region was seen in this sample.
    struct Sighting {
        std::uint64_t first = 0;
        std::uint64_t last = 0;
        bool is_due = false;
    };

    void see(Id region);
    bool needs_more(Sighting const& sighting) const;
    double count_of(Id instruction) const;

    Program const& program_;
    std::span<Counter> counters_;
    Replay replay_;
    Analyser analyser_;
    std::vector<Sighting> sightings_;
    std::vector<Id> seen_;
    std::vector<std::uint64_t> spent_on_region_;
    double analysed_ = 0;
    std::map<Id, Estimate> estimates_;
    std::uint64_t chunk_began_ = 0;
    std::uint64_t spent_ = 0;
};

} // namespace suri_simd
