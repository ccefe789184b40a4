#include "files.hpp"

#include <suri/io/series.hpp>

#include <algorithm>
#include <charconv>
#include <utility>

#include <fcntl.h>

namespace suri::detail {
namespace {

/// As RFC 4180 has it.
std::string csv_cell(std::string_view text) {
    if (text.find_first_of(",\"\r\n") == std::string_view::npos && !text.starts_with(' ') && !text.ends_with(' '))
        return std::string(text);
    std::string cell = "\"";
    for (char const c : text)
        cell.append(c == '"' ? 2 : 1, c);
    return cell + '"';
}

} // namespace
} // namespace suri::detail

namespace suri::io {

struct Series::File {
    struct Row {
        Index step;
        Index offset;
    };

    void open() {
        detail::check_writable(path);
        if (!detail::is_there(path))
            return;
        detail::OpenFile const file(path, O_RDONLY);
        auto const all = file.read(file.size());
        std::string_view text = all;
        text.remove_prefix(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
        if ((header + '\r').starts_with(text)) // a header that was cut short
            return;
        if (text.starts_with(header + "\r\n"))
            newline = "\r\n";
        if (!text.starts_with(header + newline))
            detail::cannot_write(path, {"its columns are ", detail::excerpt(text.substr(0, text.find('\n'))),
                                        ", and not ", detail::excerpt(header), "; remove it, or choose another name"});
        text.remove_prefix(header.size() + newline.size());
        for (std::size_t length = 0; (length = text.find('\n')) != std::string_view::npos;
             text.remove_prefix(length + 1))
            if (text.find_first_not_of(" \t\r") < length)
                note_row(text.substr(0, length), text.data() - all.data());
        end = text.data() - all.data();
        // A last line with no end was cut short too, unless it has all columns: an editor may have saved it.
        if (std::cmp_equal(std::ranges::count(text, ','), columns + 1) && !text.ends_with(',') &&
            !text.ends_with('\r')) {
            note_row(text, end);
            end += std::ssize(text);
            lacks_newline = true;
        }
    }

    void note_row(std::string_view line, Index offset) {
        Index step = 0;
        auto const [rest, error] = std::from_chars(line.data(), line.data() + line.size(), step);
        if (error != std::errc{} || rest == line.data() + line.size() || *rest != ',')
            detail::cannot_write(path, {"its row ", detail::excerpt(line), " does not begin with a step number"});
        rows.push_back({step, offset});
    }

    void add(Index step, std::string const& line) {
        for (; !rows.empty() && rows.back().step >= step; rows.pop_back(), lacks_newline = false)
            end = rows.back().offset;
        auto const start = end == 0 ? header + newline : lacks_newline ? newline : "";
        auto const text = start + line + newline;
        detail::OpenFile const file(path, O_WRONLY | O_CREAT);
        if (file.size() < end)
            detail::cannot_write(path, {"another program has removed it, or cut it short"});
        file.truncate(end);
        file.reserve(end + std::ssize(text));
        file.write(text.data(), std::ssize(text), end);
        rows.push_back({step, end + std::ssize(start)});
        end += std::ssize(text);
        lacks_newline = false;
    }

    std::string path;
    std::size_t columns;
    bool is_root;
    std::string header = "step,time";
    std::string newline = "\n";
    std::vector<Row> rows{};
    Index end = 0;
    bool lacks_newline = false;
};

Series::Series(std::string const& path, std::vector<std::string> const& column_names, stencil::Ranks const& ranks)
    : file_(std::in_place, path, column_names.size(), stencil::is_root(ranks)) {
    for (auto const& column : column_names)
        file_->header += ',' + detail::csv_cell(column);
    detail::agree_on_file(detail::state_of(ranks), "Series", path, file_->header);
    detail::on_root(detail::state_of(ranks), [&] { file_->open(); });
}

void Series::add(Index step, double time, std::vector<double> const& values) const {
    if (!file_->is_root)
        return;
    if (values.size() != file_->columns)
        detail::cannot_write(file_->path, {"a row of ", std::ssize(values), " values for ",
                                           static_cast<Index>(file_->columns), " columns; give one for each"});
    auto line = detail::join({step, ",", detail::exactly(time)});
    for (double const value : values)
        line += ',' + detail::exactly(value);
    file_->add(step, line);
}

} // namespace suri::io
