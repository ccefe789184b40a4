#pragma once

#include "array_file.hpp"

namespace suri::detail::input {

/// Numbers that lie one after another in a file, as in .npy and raw files.
class FlatArray final : public Variable {
public:
    explicit FlatArray(std::string const& name);

    void read(Hyperslab const& slab, double* values) const override;

    /// Of all its values, or `overflow`.
    Index bytes() const { return saturating_mul(all().size(), type.bytes); }

    OpenFile file;
    Index offset = 0; ///< of the first value
    bool big_endian = false;
};

} // namespace suri::detail::input
