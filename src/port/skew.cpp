#include "skew.hpp"

#include <suri/grid/boxes.hpp>
#include <suri/port/executors.hpp>

#include <algorithm>

namespace suri::detail::port {
namespace {

/// Shorter rows are slow to stream, and narrower columns mostly pass their data on to the next.
constexpr Index least_row = 512;
constexpr Index least_rows = 8;
constexpr Index least_tile = 2048;

struct Placed {
    Access const* access;
    Index first;
    Index last;
    Vec<3> lag;
};

/// A stream is the memory that the large calls sweep under one name, and must stay in cache between them.
struct Stream {
    Index first;
    Index last;
    Index element_bytes;
    Vec<3> extents; ///< This is 1 along the axes on which the stream does not depend.
    Box<3> window;  ///< These are the points in use at one time, as seen from the corner of a tile.
};

class PassPlanner {
public:
    PassPlanner(std::span<Call const> calls, DeviceProperties const& device) : threads_(device.processors) {
        budget_ = device.private_cache_bytes +
                  device.shared_cache_bytes / lesser(threads_, device.cores_per_shared_cache) / 2;
        for (auto const& call : calls)
            if (product(call.box().extents()) > product(grid_))
                grid_ = call.box().extents();
        march_ = grid_[2] > 1 ? 2 : 1;
        cut_ = march_ - 1;
        is_line_ = grid_[1] * grid_[2] == 1;
        size_ = grid_;
        size_[march_] = 1;
        size_[cut_] = lesser(grid_[cut_], cut_ == 0 ? least_row : least_rows);
        deepen();
        for (auto const& call : calls)
            if (!add(call))
                break;
    }

    SkewedPass pass() {
        if (large_calls_ < 2)
            return {};
        all_.lo[0] &= -RowTotals::group;
        large_.lo[0] &= -RowTotals::group;
        if (Index const rows = rows_for_each_thread(); rows > 0) {
            size_ = all_.extents();
            size_[1] = rows;
            return {lags_, all_.lo, size_, {ceil_div(all_.extents(), size_), 2, 1}};
        }
        // The columns share out the large calls evenly. Copies along the edges may add nearly empty columns.
        Index const width = large_.extents()[cut_];
        Index columns = round_up(ceil_div(width, widest()), threads_);
        if (threads_ > 1 && 8 * (width - grid_[cut_]) > grid_[cut_] / threads_)
            columns = greater(columns, 2 * threads_);
        size_ = all_.extents();
        size_[cut_] = round_up(ceil_div(width, columns), cut_ == 0 ? RowTotals::group : 1);
        all_.lo[cut_] = large_.lo[cut_] - round_up(large_.lo[cut_] - all_.lo[cut_], size_[cut_]);
        deepen();
        auto counts = ceil_div(all_.extents(), size_);
        Index const length = std::exchange(counts[march_], 1);
        return {lags_, all_.lo, size_, {counts, march_, length}};
    }

private:
    /// Makes a tile deep enough to be worth a call.
    void deepen() {
        size_[march_] = 1;
        size_[march_] = lesser(ceil_div(least_tile, product(size_)), grid_[march_]);
    }

    /// On two axes, threads can take bands of whole rows in turn, if there are enough calls to keep them all busy.
    /// Returns the rows in a band, or else 0.
    Index rows_for_each_thread() {
        if (march_ != 1 || threads_ == 1 || large_calls_ < 4 * threads_)
            return 0;
        auto const before = size_;
        size_ = {grid_[0], lesser(grid_[1] / (4 * threads_), 32), 1};
        while (size_[1] >= 4 && working_set() > 2 * budget_)
            --size_[1];
        Index const rows = std::exchange(size_, before)[1];
        return rows >= 4 ? rows : 0;
    }

    Index widest() {
        Index width = size_[cut_];
        for (; width < large_.extents()[cut_]; width = size_[cut_]) {
            size_[cut_] = width + ceil_div(width, 8);
            deepen();
            if (working_set() > budget_ || (is_line_ && size_[cut_] > 4096))
                break;
        }
        return width;
    }

    Index working_set() const {
        Index bytes = 0;
        for (auto const& stream : streams_) {
            // A call's lag across the columns moves its data in and out of the column, so half of it counts.
            auto points = size_ + stream.window.extents() - 1;
            points[cut_] = size_[cut_] + stream.window.extents()[cut_] / 2;
            bytes += product(min(points, stream.extents)) * stream.element_bytes;
        }
        return bytes;
    }

    Vec<3> lag_of(Call const& call) const {
        Vec<3> lag = Vec<3>::all(-overflow);
        for (auto const& access : call.accesses) {
            Index const first = access.touched.first();
            Index const last = access.touched.last();
            auto const follow = [&](std::vector<Placed> const& earlier) {
                for (auto const& other : earlier) {
                    if (other.last <= first || last <= other.first)
                        continue;
                    auto const& before = *other.access;
                    if (auto const lead = greatest_lead(before.touched, access.touched))
                        lag = max(lag, other.lag + *lead + (before.corner - before.offsets.lo) -
                                           (access.corner - (access.offsets.hi - 1)));
                }
            };
            follow(writes_);
            if (access.writes)
                follow(reads_);
        }
        // A large call keeps up with the one before it, whose data are in cache. Any call begins within the pass.
        auto const least = is_large(call) ? last_large_lag_ : all_.lo - call.box().lo;
        lag = lags_.empty() ? Vec<3>{} : max(lag, least);
        if (!call.totals.empty())
            lag[0] = -(-lag[0] & -RowTotals::group);
        return lag;
    }

    bool is_large(Call const& call) const { return 8 * product(call.box().extents()) > product(grid_); }

    bool add(Call const& call) {
        auto const lag = lag_of(call);
        if (is_large(call)) {
            auto const before = streams_;
            for (auto const& access : call.accesses)
                add_stream(access, lag);
            bool const lags_far = large_calls_ > 0 && 4 * (lag - last_large_lag_)[march_] > grid_[march_] + 16;
            if (large_calls_ > 0 && (lags_far || working_set() > budget_)) {
                streams_ = before;
                return false;
            }
            ++large_calls_;
            large_ = hull(large_, moved_by(call.box(), lag));
            last_large_lag_ = lag;
        }
        for (auto const& access : call.accesses)
            (access.writes ? writes_ : reads_).push_back({&access, access.touched.first(), access.touched.last(), lag});
        all_ = hull(all_, moved_by(call.box(), lag));
        lags_.push_back(lag);
        return true;
    }

    void add_stream(Access const& access, Vec<3> const& lag) {
        auto const& touched = access.touched;
        Stream added{touched.first(), touched.last(), touched.element_bytes, with_rank<3>(touched.extents),
                     moved_by(access.offsets, -lag)};
        for (int axis = 0; axis < 3; ++axis)
            added.extents[axis] = touched.pitches[axis] == 0 ? 1 : added.extents[axis];
        auto const same = std::ranges::find_if(
            streams_, [&](Stream const& stream) { return stream.first < added.last && added.first < stream.last; });
        if (same == streams_.end())
            streams_.push_back(added);
        else
            same->window = hull(same->window, added.window);
    }

    Index threads_;
    Index budget_;
    Vec<3> grid_;
    int march_; ///< A thread goes through a column along this axis.
    int cut_;   ///< The columns divide this axis.
    bool is_line_;
    Vec<3> size_;
    Box<3> all_;   ///< This holds all calls, each moved by its lag.
    Box<3> large_; ///< This holds the large calls.
    int large_calls_ = 0;
    Vec<3> last_large_lag_;
    std::vector<Vec<3>> lags_;
    std::vector<Placed> reads_;
    std::vector<Placed> writes_;
    std::vector<Stream> streams_;
};

} // namespace

SkewedPass plan_pass(std::span<Call const> calls, DeviceProperties const& device) {
    return PassPlanner(calls, device).pass();
}

Index bytes_of(Call const& call) {
    Index bytes = 0;
    for (auto const& access : call.accesses)
        bytes += lesser(product(access.touched.extents) * access.touched.element_bytes,
                        access.touched.last() - access.touched.first());
    return bytes;
}

} // namespace suri::detail::port
