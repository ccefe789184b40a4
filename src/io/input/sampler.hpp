#pragma once

#include "axis_mapping.hpp"
#include "decoder.hpp"
#include "placement.hpp"

namespace suri::detail::input {

/// Computes a variable's values at a field's points. It reads the file in small blocks that follow the chunks, so it
/// holds little more than one chunk at a time.
class Sampler {
public:
    /// The values are dense, x fastest.
    using Use = std::function<void(Box<3> const& piece, std::vector<double> const& values)>;

    Sampler(Variable& variable, AxisMapping const& mapping, FieldPart const& field, io::ReadOptions const& options,
            Warnings& warnings);

    /// Calls `use` with pieces that together make up the box.
    void for_values(Box<3> const& box, Use const& use);

    Decoder::Validity validity() const { return decode_.validity(); }

private:
    class Support;

    void choose_blocks();
    void split(Box<3> const& box, Vec<3> const& block, std::function<void(Box<3> const&)> const& use) const;
    void load(Support const (&supports)[3]);
    void sample(Box<3> const& box, Use const& use);

    Variable const& variable_;
    Decoder decode_;
    std::vector<AxisMapping::Role> roles_;
    Placement placements_[3];
    int fastest_axis_ = 0;           ///< This axis of the grid is fastest in the file.
    Vec<3> block_ = Vec<3>::all(1);  ///< So many of the file's indices are read at once along each axis.
    Vec<3> chunks_ = Vec<3>::all(1); ///< All blocks in a box of this size are read before the next box.

    // These buffers are reused, since fresh memory for each block would double the time.
    std::vector<double> loaded_; ///< This holds the decoded values that a block needs, x fastest.
    std::vector<double> values_; ///< This holds first a hyperslab's values, and then a piece's.
};

} // namespace suri::detail::input
