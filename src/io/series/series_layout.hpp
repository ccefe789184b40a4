// Finds where the rows of a series lie in its file, whichever program has saved it last.
#pragma once

#include "csv.hpp"

namespace suri::detail {

struct SeriesLayout {
    struct Row {
        Index step;
        Index begin;
        Index end; ///< This offset is before the row's newline.
    };

    CsvDialect dialect{};
    Index header_end = 0; ///< This offset is before the header's newline, or zero if there is no header yet.
    std::vector<Row> rows{};

    Index end() const { return rows.empty() ? header_end : rows.back().end; }
};

std::string series_header(std::vector<std::string> const& columns);

/// Leaves out empty rows, and a last line that a kill has cut short. Throws unless the text is a series with these
/// columns, of which the first is the step.
SeriesLayout read_series_layout(std::string_view text, std::vector<std::string> const& columns,
                                std::string const& path);

} // namespace suri::detail
