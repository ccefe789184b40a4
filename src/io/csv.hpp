// CSV as RFC 4180 has it, and as spreadsheets save it.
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
    std::vector<std::string> cells; ///< without their quotes, and without the blanks around them
    std::size_t begin;
    std::size_t end;  ///< before its newline
    std::size_t next; ///< after its newline, if it has one
};

CsvRecord read_csv_record(std::string_view text, std::size_t begin, char separator);

/// The cell for a text, which no spreadsheet takes for a formula.
std::string csv_text_cell(std::string_view text);

/// Whether a cell that was read holds the text, with or without the mark that `csv_text_cell` may have added.
bool csv_cell_holds(std::string cell, std::string text);

/// A line of numbers in another dialect than the default.
std::string in_dialect(std::string_view numbers, CsvDialect const& dialect);

/// The decimal mark that a number's text proves, or 0. "1,000" proves none.
char decimal_mark_of(std::string_view number);

/// It may have decimals that are zero, an exponent, and marks between its thousands.
std::optional<Index> read_whole_number(std::string cell, char decimal_mark);

} // namespace suri::detail
