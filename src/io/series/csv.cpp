#include "csv.hpp"

#include <suri/io/number.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail {
namespace {

/// Spreadsheets treat a cell that begins with this mark as text.
constexpr char text_mark = '\'';

std::string_view without_blanks(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Reads a cell that holds one number, with either decimal mark and no thousands separator.
template <class Number>
std::optional<Number> number_in(std::string cell) {
    std::ranges::replace(cell, ',', '.');
    Number number = 0;
    auto const [end, error] = read_number(cell, number);
    return error == std::errc{} && end == cell.data() + cell.size() ? std::optional(number) : std::nullopt;
}

std::size_t digits_after(std::string_view text, std::size_t place) {
    return std::min(text.find_first_not_of("0123456789", place + 1), text.size()) - place - 1;
}

/// Returns whether the mark, if the cell has it, can be a thousands separator. In a date such as 30.12.2026 it cannot.
bool separates_thousands(std::string_view cell, char mark) {
    auto const last = cell.rfind(mark);
    return last == std::string_view::npos || digits_after(cell, last) == 3;
}

} // namespace

CsvRecord read_csv_record(std::string_view text, std::size_t begin, char separator) {
    CsvRecord record{{""}, begin, begin, begin};
    bool is_quoted = false;
    for (auto& at = record.end; at < text.size(); ++at) {
        char const c = text[at];
        auto& cell = record.cells.back();
        if (is_quoted && text.substr(at).starts_with("\"\""))
            cell += text[at++];
        else if (c == '"' && (is_quoted || without_blanks(cell).empty()))
            is_quoted = !is_quoted;
        else if (!is_quoted && (c == '\n' || c == '\r'))
            break;
        else if (!is_quoted && c == separator)
            record.cells.emplace_back();
        else
            cell += c;
    }
    record.next = std::min(record.end + (text.substr(record.end).starts_with("\r\n") ? 2 : 1), text.size());
    for (auto& cell : record.cells)
        cell = std::string(without_blanks(cell));
    return record;
}

std::string csv_text_cell(std::string_view text) {
    std::string cell(without_blanks(text).find_first_of("=+-@") == 0 ? 1 : 0, text_mark);
    if (text.find_first_of(",;\t\"\r\n") == std::string_view::npos && without_blanks(text) == text)
        return cell.append(text);
    for (char const c : text)
        cell.append(c == '"' ? 2 : 1, c);
    return '"' + cell + '"';
}

bool csv_cell_holds(std::string cell, std::string text) {
    std::erase(cell, '\r');
    std::erase(text, '\r');
    auto const wanted = without_blanks(text);
    auto const number =
        number_in<double>(std::string(wanted)); // A spreadsheet writes a name such as 0.50 in its own way.
    return cell == wanted || (number && number == number_in<double>(cell)) ||
           (cell.starts_with(text_mark) && without_blanks(cell.substr(1)) == wanted);
}

std::string in_dialect(std::string_view numbers, CsvDialect const& dialect) {
    std::string const quote = dialect.separator == dialect.decimal_mark ? "\"" : "";
    auto line = quote;
    for (char const c : numbers) {
        if (c == ',')
            line.append(quote).append(1, dialect.separator).append(quote);
        else
            line += c == '.' ? dialect.decimal_mark : c;
    }
    return line + quote;
}

char decimal_mark_of(std::string_view number) {
    auto const first = number.find_first_of(".,");
    auto const last = number.find_last_of(".,");
    if (first == std::string_view::npos || digits_after(number, last) == 0)
        return 0;
    if (first != last) // The first of several marks separates thousands.
        return !separates_thousands(number, number[first]) ? '\0' : number[first] == '.' ? ',' : '.';
    auto const lead = number.find_first_not_of("+-0");
    bool const may_be_thousands = number.size() - last == 4 && lead < first && first - lead <= 3;
    return may_be_thousands ? '\0' : number[last];
}

std::optional<Index> read_integer(std::string cell, char decimal_mark) {
    char const thousands_mark = decimal_mark == ',' ? '.' : ',';
    if (!separates_thousands(cell, thousands_mark))
        return {};
    // The bytes beyond ASCII are those of the narrow and the unbreakable spaces.
    std::erase_if(cell, [&](char c) {
        return c == thousands_mark || c == ' ' || c == '\'' || static_cast<unsigned char>(c) > 127;
    });
    if (auto const integer = number_in<Index>(cell))
        return integer;
    if (auto const real = number_in<double>(cell); real && std::abs(*real) < 0x1p62 && *real == std::floor(*real))
        return static_cast<Index>(*real);
    return {};
}

} // namespace suri::detail
