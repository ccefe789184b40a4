#pragma once

#include "array_file.hpp"

namespace suri::detail::input {

/// Reads numbers that lie one after another in a file, as in .npy and raw files.
class FlatArray final : public Variable {
public:
    explicit FlatArray(std::string const& name);

    void read(Hyperslab const& hyperslab, double* values) const override;

    /// Returns the size of all values, or `overflow`.
    Index bytes() const { return saturating_mul(all().size(), type.bytes); }

    OpenFile file;
    Index offset = 0; ///< The first value begins at this byte.
    bool big_endian = false;
};

} // namespace suri::detail::input
