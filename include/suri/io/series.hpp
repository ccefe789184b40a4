#pragma once

#include <suri/ranks/ranks.hpp>

#include <vector>

namespace suri::io {

/// Writes a CSV file of diagnostics, whose first columns are `step` and `time`. Copies refer to the same series, which
/// one thread at a time may write.
class Series {
public:
    /// Continues an existing file that has the same columns, even if a spreadsheet has saved it, and refuses any other
    /// file. All ranks call it.
    Series(std::string const& path, std::vector<std::string> const& column_names,
           stencil::Ranks const& ranks = stencil::all_ranks());

    /// Adds a row. It replaces any rows of this step or later steps, which a killed run may have left. If it would
    /// replace all rows, the file is set aside first. It does nothing on ranks other than the root, so a background
    /// task can call it.
    void add(Index step, double time, std::vector<double> const& values) const;

private:
    struct File;

    detail::Shared<File> file_;
};

} // namespace suri::io
