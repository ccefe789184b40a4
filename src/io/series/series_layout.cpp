#include "series_layout.hpp"

#include "../files/files.hpp"

#include <algorithm>

namespace suri::detail {
namespace {

/// A spreadsheet pads the header to its widest row.
bool is_header(CsvRecord const& record, std::vector<std::string> const& columns) {
    auto const& cells = record.cells;
    return cells.size() >= columns.size() &&
           std::equal(columns.begin(), columns.end(), cells.begin(),
                      [](auto const& column, auto const& cell) { return csv_cell_holds(cell, column); }) &&
           std::all_of(cells.begin() + std::ssize(columns), cells.end(), [](auto const& cell) { return cell.empty(); });
}

/// A few lines may come before the header: a title, empty rows, or Excel's "sep=;".
std::optional<CsvRecord> find_header(std::string_view text, std::size_t begin, std::vector<std::string> const& columns,
                                     char& separator) {
    for (int line = 0; line < 20; ++line, begin = read_csv_record(text, begin, ',').next) {
        for (char const candidate : {',', ';', '\t', '|'}) {
            separator = candidate;
            if (auto record = read_csv_record(text, begin, separator); is_header(record, columns))
                return record;
        }
    }
    return {};
}

/// If no number proves the decimal mark, a mark in a step number is taken to separate thousands, unless all numbers
/// have a mark. Failing that, semicolons between the cells suggest a locale with decimal commas.
char find_decimal_mark(std::string_view text, std::size_t begin, char separator) {
    char mark_in_step = 0;
    bool has_plain_cell = false;
    for (auto at = begin; at < text.size();) {
        auto const record = read_csv_record(text, at, separator);
        for (auto const& cell : record.cells) {
            if (char const mark = decimal_mark_of(cell); mark != 0)
                return mark;
            has_plain_cell |= !cell.empty() && cell.find_first_of(".,") == std::string::npos;
        }
        if (auto const place = record.cells[0].find_first_of(".,"); place != std::string::npos)
            mark_in_step = record.cells[0][place];
        at = record.next;
    }
    if (mark_in_step != 0 && has_plain_cell)
        return mark_in_step == '.' ? ',' : '.';
    return separator == ';' && text.find(',', begin) != std::string_view::npos ? ',' : '.';
}

/// A last line with no newline is complete if it has all columns, since some editors save files that way.
bool is_cut_short(CsvRecord const& record, std::size_t columns, CsvDialect const& dialect) {
    return record.next == record.end &&
           (record.cells.size() < columns || (record.cells[columns - 1].empty() && dialect == CsvDialect{}));
}

} // namespace

std::string series_header(std::vector<std::string> const& columns) {
    return join_each(columns, ",", csv_text_cell);
}

SeriesLayout read_series_layout(std::string_view text, std::vector<std::string> const& columns,
                                std::string const& path) {
    std::size_t const start = text.starts_with("\xef\xbb\xbf") ? 3 : 0;
    auto const own_header = series_header(columns);
    if (own_header.starts_with(text.substr(start))) // The header was cut short.
        return {};
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        cannot_write(path, {"it is in UTF-16; save it as \"CSV UTF-8\""});

    SeriesLayout layout;
    auto& dialect = layout.dialect;
    auto const header = find_header(text, start, columns, dialect.separator);
    if (!header)
        cannot_write(path, {"its columns are ", excerpt(text.substr(start, text.find('\n') - start)), ", and not ",
                            excerpt(own_header), "; remove it, or choose another name"});
    layout.header_end = static_cast<Index>(header->end);
    if (header->next > header->end)
        dialect.newline = text.substr(header->end, header->next - header->end);
    dialect.decimal_mark = find_decimal_mark(text, header->next, dialect.separator);

    for (auto at = header->next; at < text.size();) {
        auto const record = read_csv_record(text, at, dialect.separator);
        auto const line = text.substr(record.begin, record.end - record.begin);
        at = record.next;
        if (std::ranges::all_of(record.cells, [](auto const& cell) { return cell.empty(); }))
            continue;
        if (record.next == record.end && line.find_first_of("\r\n") != std::string_view::npos)
            cannot_write(path, {"its row ", excerpt(line), " opens a quote that never ends; mend that row"});
        if (is_cut_short(record, columns.size(), dialect))
            break;
        auto const step = read_integer(record.cells[0], dialect.decimal_mark);
        if (!step || record.cells.size() < 2)
            cannot_write(path, {"its row ", excerpt(line), " does not begin with a step number; remove that row"});
        layout.rows.push_back({*step, static_cast<Index>(record.begin), static_cast<Index>(record.end)});
    }
    return layout;
}

} // namespace suri::detail
