// A CPU works on the Fortran's own memory. It holds large calls back until the Fortran needs their results, and then
// takes them through the cache together.
#include "engine.hpp"
#include "settings.hpp"
#include "skew.hpp"

#include <suri/core/float_mode.hpp>
#include <suri/grid/boxes.hpp>
#include <suri/run/cpu/threads.hpp>

#include <algorithm>
#include <cfenv>

namespace suri::detail::port {
namespace {

/// A stage computes both sides of each `if`, so its floating-point exceptions must neither trap nor be reported.
class QuietArithmetic {
public:
    QuietArithmetic() = default;
    QuietArithmetic(QuietArithmetic const&) = delete;
    QuietArithmetic& operator=(QuietArithmetic const&) = delete;

    ~QuietArithmetic() {
        if (int const added = std::fetestexcept(reported) & ~raised_; added != 0)
            std::feclearexcept(added);
    }

private:
    static constexpr int reported = FE_ALL_EXCEPT & ~FE_INEXACT;

    int raised_ = std::fetestexcept(reported);
    HeldTraps traps_;
};

void sweep(Call const& call, Box<3> const& tile, Superaccumulator* totals) {
    auto const box = intersection(tile, call.box());
    if (box.empty())
        return;
    auto const fast = intersection(box, call.fast_box);
    if (!fast.empty())
        call.code->fast(call, fast, totals);
    if (fast.empty())
        call.code->careful(call, box, totals);
    else if (fast != box)
        for (auto const& rim : boxes_around(box, fast))
            call.code->careful(call, rim, totals);
}

class CpuEngine final : public Engine {
public:
    explicit CpuEngine(BackendCode const& backend)
        : backend_(backend), device_(backend.grid->queue->heap().properties) {
        if (auto const bytes = settings().cache_bytes) {
            device_.private_cache_bytes = *bytes;
            device_.shared_cache_bytes = 0;
        }
        cache_bytes_ = device_.private_cache_bytes * device_.processors + device_.shared_cache_bytes / 2;
    }

    void run(Call call, Superaccumulator* totals) override {
        bool const is_large = 2 * bytes_of(call) > cache_bytes_ && settings().fuses;
        if (!is_large && pending_.empty()) {
            QuietArithmetic const quiet;
            return run_alone(call, totals);
        }
        large_calls_ += is_large ? 1 : 0;
        pending_.push_back(std::move(call));
        if (totals != nullptr || large_calls_ >= max_large_calls || pending_.size() >= max_calls)
            flush(totals);
    }

    void wait() override { flush(nullptr); }

    void touch(Section const& section, Touch how) override {
        auto const is_in_the_way = [&](Access const& access) {
            return (access.writes || how == Touch::writes) && overlap(access.touched, section);
        };
        if (how != Touch::wrote && std::ranges::any_of(pending_, [&](Call const& call) {
                return std::ranges::any_of(call.accesses, is_in_the_way);
            }))
            wait();
    }

    void release(Section const& section, bool /*keeps_values*/) override { touch(section, Touch::writes); }

private:
    /// The time for planning grows with the square of these.
    static constexpr int max_large_calls = 64;
    static constexpr std::size_t max_calls = 512;
    /// Starting the threads takes about as long as moving this much through a cache.
    static constexpr Index bytes_for_threads = 1 << 17;

    void run_alone(Call const& call, Superaccumulator* totals) const {
        Index const bytes = bytes_of(call);
        if (bytes < bytes_for_threads)
            return sweep(call, call.box(), totals);
        Index live_bytes = 0;
        for (auto const& access : call.accesses)
            live_bytes += access.offsets.extents()[call.extents[2] > 1 ? 2 : 1] * access.touched.element_bytes;
        for_tiles(backend_.kernels, *backend_.grid, call.box(), live_bytes,
                  [&](Box<3> const& tile) { sweep(call, tile, totals); });
    }

    /// Runs all pending calls. `totals` belong to the last.
    void flush(Superaccumulator* totals) {
        if (pending_.empty())
            return;
        QuietArithmetic const quiet;
        auto const totals_of = [&](Call const& call) { return &call == &pending_.back() ? totals : nullptr; };
        for (std::span<Call const> rest = pending_; !rest.empty();) {
            auto const pass = plan_pass(rest, device_);
            if (pass.lags.empty()) {
                run_alone(rest[0], totals_of(rest[0]));
            } else {
                auto const work = [&](Vec<3> const& tile, std::size_t call) {
                    sweep(rest[call], pass.part(tile, call), totals_of(rest[call]));
                };
                run_pipeline(backend_.kernels, *backend_.grid, pass.columns, pass.lags.size(), work, {});
                ++statistics.passes;
                statistics.fused_calls += std::ssize(pass.lags);
            }
            rest = rest.subspan(greater(pass.lags.size(), 1));
        }
        pending_.clear();
        large_calls_ = 0;
    }

    BackendCode const& backend_;
    DeviceProperties device_;
    Index cache_bytes_;
    std::vector<Call> pending_;
    int large_calls_ = 0;
};

} // namespace

std::unique_ptr<Engine> make_cpu_engine(BackendCode const& backend) {
    return std::make_unique<CpuEngine>(backend);
}

} // namespace suri::detail::port
