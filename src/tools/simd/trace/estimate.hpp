// Extends an instruction's samples to all its instances.
#pragma once

#include "../analysis/evidence.hpp"

namespace suri_simd {

/// The instances between two samples are taken to be like those two, so a program's phases count by their length.
class Estimate {
public:
    /// `count` is how many instances there have been by the end of the sample.
    void add(Evidence const& sample, double count) {
        recent_ = last_;
        recent_.add(sample, 1);
        last_ = sample;
        total_.add(sample, 1);
        total_ = at(count);
    }

    Evidence at(double count) const {
        Evidence whole = total_;
        if (count > whole.shares.instances)
            whole.add(recent_, ratio(count - whole.shares.instances, recent_.shares.instances));
        return whole;
    }

private:
    Evidence total_;
    Evidence last_;
    Evidence recent_; ///< the last two samples
};

} // namespace suri_simd
