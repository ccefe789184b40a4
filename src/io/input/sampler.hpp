#pragma once

#include "decoder.hpp"
#include "fit.hpp"
#include "placement.hpp"

namespace suri::detail::input {

/// A variable's values at a field's points. It reads the file in small blocks that follow its chunks, so it holds
/// little more than a chunk at a time.
class Sampler {
public:
    /// The values are dense, x fastest.
    using Use = std::function<void(Box<3> const& piece, std::vector<double> const& values)>;

    Sampler(Variable& variable, Fit const& fit, FieldPart const& field, io::ReadOptions const& options,
            Warnings& warnings);

    /// Calls `use` with pieces that together make up the box.
    void for_values(Box<3> const& box, Use const& use);

    Decoder::Findings findings() const { return decode_.findings(); }

private:
    class Support;

    void choose_blocks();
    void split(Box<3> const& box, Vec<3> const& block, std::function<void(Box<3> const&)> const& use) const;
    void load(Support const (&supports)[3]);
    void sample(Box<3> const& box, Use const& use);

    Variable const& variable_;
    Decoder decode_;
    std::vector<Fit::Role> roles_;
    Placement placements_[3];
    int fastest_axis_ = 0;           ///< in the file
    Vec<3> block_ = Vec<3>::all(1);  ///< how many of the file's indices are read at once, along each axis of the grid
    Vec<3> chunks_ = Vec<3>::all(1); ///< likewise, how many are finished before the next chunks are begun

    // These are kept, since fresh memory for each block would double the time.
    std::vector<double> loaded_; ///< the decoded values that a block needs, x fastest
    std::vector<double> values_; ///< of a hyperslab, and then of a piece
};

} // namespace suri::detail::input
