#pragma once

#include <suri/ranks/ranks.hpp>

#include <vector>

namespace suri::io {

/// A CSV file of diagnostics, with the columns `step`, `time` and the given ones. Copies are the same series, which one
/// thread at a time may write.
class Series {
public:
    /// All ranks call it. It goes on with a file that has the same columns, also as a spreadsheet has saved it, and
    /// refuses any other.
    Series(std::string const& path, std::vector<std::string> const& column_names,
           stencil::Ranks const& ranks = stencil::all_ranks());

    /// Adds a row, in place of any of this step or later ones, which a run that was killed has left. If those are
    /// all rows, the file is set aside first. On other ranks than the root it does nothing, so a background task can
    /// call it.
    void add(Index step, double time, std::vector<double> const& values) const;

private:
    struct File;

    detail::Shared<File> file_;
};

} // namespace suri::io
