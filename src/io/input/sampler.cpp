#include "sampler.hpp"

#include <suri/grid/boxes.hpp>

#include <algorithm>

namespace suri::detail::input {
namespace {

constexpr Index block_points = 1 << 18;

/// Interpolating between equal values is exact, so an integer field can be read from a plateau.
double blend(double low, double high, double weight) {
    return low == high ? low : (1 - weight) * low + weight * high;
}

} // namespace

/// Lists the indices that a block's points need along one axis. They are contiguous in memory, even if not in the file.
class Sampler::Support {
public:
    struct Range {
        Index start; ///< The range begins at this index in the file.
        Index count;
        Index place; ///< The range begins at this index in memory.
    };

    /// A gap of up to `bridged` indices is read too.
    Support(Placement const& placement, Index first, Index end, Index bridged) : first_(first) {
        std::vector<Index> needed;
        for (Index point = first; point < end; ++point) {
            brackets_.push_back(placement(point));
            needed.insert(needed.end(), {brackets_.back().low, brackets_.back().high});
        }
        std::ranges::sort(needed);
        for (Index const index : needed) {
            if (ranges.empty() || index > ranges.back().start + ranges.back().count + bridged)
                ranges.push_back({index, 0, size()});
            ranges.back().count = index + 1 - ranges.back().start;
        }
        for (auto& bracket : brackets_)
            bracket = {place_of(bracket.low), place_of(bracket.high), bracket.weight};
    }

    Index size() const { return ranges.empty() ? 0 : ranges.back().place + ranges.back().count; }

    /// Returns the point's bracket, with indices into memory and not into the file.
    Bracket const& operator[](Index point) const { return brackets_[static_cast<std::size_t>(point - first_)]; }

    std::vector<Range> ranges;

private:
    Index place_of(Index index) const {
        auto const& range = std::ranges::upper_bound(ranges, index, {}, &Range::start)[-1];
        return range.place + index - range.start;
    }

    Index first_;
    std::vector<Bracket> brackets_;
};

Sampler::Sampler(Variable& variable, AxisMapping const& mapping, FieldPart const& field, io::ReadOptions const& options,
                 Warnings& warnings)
    : variable_(variable), decode_(variable, warnings), roles_(mapping.roles) {
    std::ranges::fill(placements_, [](Index /*point*/) { return Bracket{}; });
    auto used = variable.all();
    Index chunks = 1;
    for (std::size_t i = 0; i < roles_.size(); ++i) {
        auto const [axis, index, flat_axis] = roles_[i];
        auto const& dimension = variable.dimensions[i];
        if (options.interpolate && flat_axis >= 0)
            placements_[flat_axis] =
                place_on_level({variable, dimension, mapping.meanings[i], field, flat_axis}, options.outside, warnings);
        if (axis < 0) {
            used.start[i] = index;
            used.count[i] = 1;
            continue;
        }
        AxisPair const pair{variable, dimension, mapping.meanings[i], field, axis};
        placements_[axis] =
            options.interpolate ? place_by_position(pair, options.outside, warnings) : place_in_order(pair, warnings);
        chunks *= options.interpolate && dimension.chunk < dimension.size ? 2 : 1; // A bracket may span two chunks.
    }
    variable.prepare(used, chunks, warnings);
    choose_blocks();
}

void Sampler::for_values(Box<3> const& box, Use const& use) {
    if (!box.empty())
        split(box, chunks_,
              [&](Box<3> const& part) { split(part, block_, [&](Box<3> const& block) { sample(block, use); }); });
}

/// A block is part of one large chunk, or else as many chunks as fit. It is longest along the file's fastest axis.
void Sampler::choose_blocks() {
    std::vector<int> axes; // The file's fastest axis comes first.
    Vec<3> sizes = Vec<3>::all(1);
    for (std::size_t i = 0; i < roles_.size(); ++i)
        if (int const axis = roles_[i].axis; axis >= 0) {
            axes.insert(variable_.fortran_order ? axes.end() : axes.begin(), axis);
            sizes[axis] = greater(variable_.dimensions[i].size, 1);
            chunks_[axis] = lesser(variable_.dimensions[i].chunk, sizes[axis]);
        }
    for (int const axis : axes)
        block_[axis] = lesser(chunks_[axis], block_points / product(block_));
    if (block_ == chunks_) {
        // HDF5 needs some kilobytes for each chunk that one read touches.
        Index const most = variable_.is_chunked ? lesser(block_points, 1024 * product(chunks_)) : block_points;
        for (int const axis : axes)
            block_[axis] = lesser(sizes[axis], block_[axis] * (most / product(block_)));
        chunks_ = block_;
    }
    fastest_axis_ = axes.empty() ? 0 : axes[0];
}

/// Cuts the box wherever its points pass from one of the file's blocks to another.
void Sampler::split(Box<3> const& box, Vec<3> const& block, std::function<void(Box<3> const&)> const& use) const {
    std::vector<Index> cuts[3];
    Vec<3> counts;
    for (int axis = 0; axis < 3; ++axis) {
        Index last = -1;
        for (Index point = box.lo[axis]; point < box.hi[axis]; ++point)
            if (Index const number = placements_[axis](point).low / block[axis];
                std::exchange(last, number) != number || point - cuts[axis].back() == block_points / 4)
                cuts[axis].push_back(point);
        counts[axis] = std::ssize(cuts[axis]);
        cuts[axis].push_back(box.hi[axis]);
    }
    Vec<3> at;
    do {
        Box<3> part;
        for (int axis = 0; axis < 3; ++axis) {
            part.lo[axis] = cuts[axis].begin()[at[axis]];
            part.hi[axis] = cuts[axis].begin()[at[axis] + 1];
        }
        use(part);
    } while (advance(at, counts));
}

void Sampler::load(Support const (&supports)[3]) {
    Vec<3> const sizes(supports[0].size(), supports[1].size(), supports[2].size());
    Vec<3> const counts(std::ssize(supports[0].ranges), std::ssize(supports[1].ranges), std::ssize(supports[2].ranges));
    loaded_.resize(static_cast<std::size_t>(product(sizes)));
    auto hyperslab = variable_.all();
    Vec<3> at;
    do {
        Vec<3> place;
        Vec<3> extents = Vec<3>::all(1);
        Vec<3> pitches;
        for (auto i = roles_.size(); i-- > 0;) {
            int const axis = roles_[i].axis;
            auto const range =
                axis < 0 ? Support::Range{roles_[i].index, 1, 0} : supports[axis].ranges.begin()[at[axis]];
            hyperslab.start[i] = range.start;
            hyperslab.count[i] = range.count;
            if (axis >= 0) {
                pitches[axis] = product(extents);
                extents[axis] = range.count;
                place[axis] = range.place;
            }
        }
        values_.resize(static_cast<std::size_t>(product(extents)));
        variable_.read(hyperslab, values_.data());
        decode_(values_);
        for (Index z = 0; z < extents[2]; ++z)
            for (Index y = 0; y < extents[1]; ++y) {
                double* const to = loaded_.data() + place[0] + sizes[0] * (place[1] + y + sizes[1] * (place[2] + z));
                double const* const from = values_.data() + y * pitches[1] + z * pitches[2];
                for (Index x = 0, count = extents[0], pitch = pitches[0]; x < count; ++x)
                    to[x] = from[x * pitch];
            }
    } while (advance(at, counts));
}

void Sampler::sample(Box<3> const& box, Use const& use) {
    // One long read is faster than many short ones, but a coarse grid skips whole rows of a fine file.
    auto const support = [&](int axis) {
        return Support(placements_[axis], box.lo[axis], box.hi[axis], axis == fastest_axis_ ? 4096 : 0);
    };
    Support const supports[] = {support(0), support(1), support(2)};
    load(supports);
    Index const row = supports[0].size();
    Index const plane = row * supports[1].size();
    auto const along = [](Bracket const& bracket, auto const& value_at) {
        return bracket.weight == 0          ? value_at(bracket.low)
               : std::isnan(bracket.weight) ? bracket.weight
                                            : blend(value_at(bracket.low), value_at(bracket.high), bracket.weight);
    };
    for_pieces(box, [&](Box<3> const& piece) {
        values_.resize(static_cast<std::size_t>(product(piece.extents())));
        double* value = values_.data();
        for (Index z = piece.lo[2]; z < piece.hi[2]; ++z)
            for (Index y = piece.lo[1]; y < piece.hi[1]; ++y)
                for (Index x = piece.lo[0], end = piece.hi[0]; x < end; ++x)
                    *value++ = along(supports[2][z], [&](Index k) {
                        return along(supports[1][y], [&](Index j) {
                            double const* const line = loaded_.data() + j * row + k * plane;
                            return along(supports[0][x], [&](Index i) { return line[i]; });
                        });
                    });
        use(piece, values_);
    });
}

} // namespace suri::detail::input
