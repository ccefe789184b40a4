// Runs one stage of a plan over all of this rank's points.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/schedule/plan.hpp>

namespace suri::detail {

struct StageOptions {
    CacheUse cache_use;
    bool check_nan;
    bool hide_exchanges;
};

void run_stage(Kernels const& kernels, PlannedStage const& planned, StageOptions const& options);

} // namespace suri::detail
