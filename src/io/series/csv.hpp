// Reads and writes CSV as RFC 4180 defines it, and as spreadsheets save it.
#pragma once

#include <suri/core/integer.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace suri::detail {

struct CsvDialect {
    char separator = ',';
    char decimal_mark = '.';
    std::string newline = "\n";

    bool operator==(CsvDialect const&) const = default;
};

struct CsvRecord {
    std::vector<std::string> cells; ///< Their quotes and surrounding blanks are removed.
    std::size_t begin;
    std::size_t end;  ///< This offset is before the record's newline.
    std::size_t next; ///< This offset is after the newline, if there is one.
};

CsvRecord read_csv_record(std::string_view text, std::size_t begin, char separator);

/// Quotes and marks a text, so that no spreadsheet takes it for a formula.
std::string csv_text_cell(std::string_view text);

/// Returns whether a cell holds the text, with or without the mark that `csv_text_cell` may have added.
bool csv_cell_holds(std::string cell, std::string text);

/// Converts a line of numbers from the default dialect to another.
std::string in_dialect(std::string_view numbers, CsvDialect const& dialect);

/// Returns the decimal mark that a number's text proves, or 0. For example, "1,000" proves none.
char decimal_mark_of(std::string_view number);

/// The cell may have decimals that are zero, an exponent, and thousands separators.
std::optional<Index> read_integer(std::string cell, char decimal_mark);

} // namespace suri::detail
