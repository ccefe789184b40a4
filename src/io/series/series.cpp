#include "../files/files.hpp"
#include "../files/run_start.hpp"
#include "../files/set_aside.hpp"
#include "series_layout.hpp"

#include <suri/io/series.hpp>

#include <algorithm>
#include <deque>

#include <fcntl.h>

namespace suri::detail {

/// Remembers the newest rows. A spreadsheet saves only the rows that it loaded, and so drops those that came since.
class RecentRows {
public:
    struct Row {
        Index step;
        std::string numbers;
    };

    void add(Row const& row) {
        for (bytes_ += bytes_of(rows_.emplace_back(row)); bytes_ > most_bytes && rows_.size() > 1; rows_.pop_front()) {
            bytes_ -= bytes_of(rows_.front());
            forgotten_ = rows_.front().step;
        }
    }

    void drop_from(Index step) {
        for (; !rows_.empty() && rows_.back().step >= step; rows_.pop_back())
            bytes_ -= bytes_of(rows_.back());
    }

    /// Records that the file has rows up to this step that this object never held.
    void begin_after(Index step) { forgotten_ = step; }

    bool has_all_after(Index step) const { return step >= forgotten_; }
    std::deque<Row> const& rows() const { return rows_; }

private:
    static constexpr std::size_t most_bytes = std::size_t{16} << 20U;
    static std::size_t bytes_of(Row const& row) { return sizeof row + row.numbers.size(); }

    std::deque<Row> rows_;
    std::size_t bytes_ = 0;
    Index forgotten_ = -overflow;
};

class SeriesFile {
public:
    SeriesFile(std::string const& path, std::vector<std::string> const& columns) : path_(path), columns_(columns) {}

    void open() {
        check_writable(path_);
        read();
    }

    void add(Index step, std::string const& numbers) {
        if (stamp_of(path_) != stamp_ || (stamp_ && end_bytes(OpenFile(path_, O_RDONLY)) != end_bytes_))
            read();
        if (!is_sorted_)
            sort_rows();
        if (has_added_ && step > first_step_)
            restore_rows_before(step);
        drop_rows_from(step);
        if (!has_added_ && RunStart::latest() == RunStart::Kind::restart)
            warn_of_rows_set_aside(step);
        if (!has_added_ || step <= first_step_) {
            recent_ = {};
            recent_.begin_after(last_step());
            first_step_ = layout_.rows.empty() ? step : layout_.rows.front().step;
        }
        recent_.drop_from(step);
        append(step, numbers);
        recent_.add({step, numbers});
        has_added_ = true;
    }

private:
    Index last_step() const { return layout_.rows.empty() ? -overflow : layout_.rows.back().step; }

    /// Returns the bytes at both ends. They reveal a change that came too soon after the last to alter the file's time.
    static std::string end_bytes(OpenFile const& file) {
        Index const size = file.size();
        Index const bytes = lesser(size, 128);
        return file.read_at(0, bytes) + file.read_at(size - bytes, bytes);
    }

    void read() {
        auto const stamp = stamp_of(path_);
        SeriesLayout layout;
        if (stamp) {
            OpenFile const file(path_, O_RDONLY | O_NONBLOCK);
            layout = read_series_layout(file.read_all(), columns_, path_);
            end_bytes_ = end_bytes(file);
        }
        layout_ = std::move(layout);
        is_sorted_ = std::ranges::is_sorted(layout_.rows, {}, &SeriesLayout::Row::step);
        stamp_ = stamp;
    }

    /// Rows are replaced from the end, so a file that was sorted by another column goes back into the order of steps.
    void sort_rows() {
        auto const old = OpenFile(path_, O_RDONLY).read_all();
        auto rows = layout_.rows;
        std::ranges::sort(rows, {}, [](auto const& row) { return std::pair(row.step, row.begin); });
        auto text = old.substr(0, static_cast<std::size_t>(layout_.header_end)) + layout_.dialect.newline;
        for (auto const& [step, begin, end] : rows)
            text.append(old, static_cast<std::size_t>(begin), static_cast<std::size_t>(end - begin)) +=
                layout_.dialect.newline;
        replace_file(path_, text);
        read();
    }

    void restore_rows_before(Index step) {
        Index const last = last_step();
        if (last >= lesser(step, recent_.rows().empty() ? step : recent_.rows().back().step))
            return;
        if (!recent_.has_all_after(last))
            cannot_write(path_, {"another program has removed it, or cut it short; put back a copy with all its rows"});
        for (auto const& row : recent_.rows())
            if (row.step > last && row.step < step)
                append(row.step, row.numbers);
    }

    void drop_rows_from(Index step) {
        auto& rows = layout_.rows;
        bool const repeats_own_row = has_added_ && rows.size() == 1 && last_step() == step;
        bool const is_new_run = !has_added_ && RunStart::latest() == RunStart::Kind::fresh && last_step() > step;
        if (!rows.empty() && (rows.front().step >= step || is_new_run) && !repeats_own_row) {
            warn({"\"", path_, "\" starts again at step ", step, "; its rows up to step ", last_step(),
                  " are kept in \"", set_aside(path_), "\""});
            layout_ = {};
        }
        while (!rows.empty() && last_step() >= step)
            rows.pop_back();
    }

    /// A restart may continue a run whose series was set aside by a later, mistaken run.
    void warn_of_rows_set_aside(Index step) const {
        auto const old = last_set_aside(path_);
        if (old.empty())
            return;
        try {
            auto const rows = read_series_layout(OpenFile(old, O_RDONLY | O_NONBLOCK).read_all(), columns_, old).rows;
            auto const missing =
                std::ranges::find_if(rows, [&](auto const& row) { return row.step > last_step() && row.step < step; });
            if (missing != rows.end())
                warn({"\"", path_, "\" goes on at step ", step, " but lacks step ", missing->step, ", which is in \"",
                      old, "\"; if that is this run's series, move it back, with its frames, and restart again"});
        } catch (Error const&) {
            return; // The old file is not a series with these columns, so it is not this run's.
        }
    }

    void append(Index step, std::string const& numbers) {
        auto const& newline = layout_.dialect.newline;
        auto const header = layout_.header_end == 0 ? series_header(columns_) : "";
        auto const line = in_dialect(numbers, layout_.dialect);
        auto const text = header + newline + line + newline;
        Index const offset = layout_.end();
        Index const end = offset + std::ssize(text) - std::ssize(newline);
        stamp_ = FileStamp{}; // If the rest fails, this makes the next row read the file again.
        OpenFile const file(path_, O_RDWR | O_CREAT);
        if (Index const kept = header.empty() ? offset + std::ssize(newline) : 0; file.size() > kept)
            file.truncate(kept);
        file.reserve(offset + std::ssize(text));
        file.write(text.data(), std::ssize(text), offset);
        sync_later(path_);
        layout_.header_end += std::ssize(header);
        layout_.rows.push_back({step, end - std::ssize(line), end});
        end_bytes_ = end_bytes(file);
        stamp_ = file.stamp();
    }

    std::string path_;
    std::vector<std::string> columns_;
    SeriesLayout layout_;
    bool is_sorted_ = true;
    std::optional<FileStamp> stamp_; ///< This is the stamp of the file that `layout_` describes.
    std::string end_bytes_;
    RecentRows recent_;
    bool has_added_ = false;
    Index first_step_ = 0; ///< This is the step of the file's first row, once a row has been added.
};

} // namespace suri::detail

namespace suri::io {

struct Series::File {
    std::string path;
    Index value_count;
    bool is_root;
    detail::SeriesFile rows;

    void change(auto const& work) const { detail::within_memory({"the rows of \"", path, "\"; write fewer"}, work); }
};

Series::Series(std::string const& path, std::vector<std::string> const& column_names, stencil::Ranks const& ranks) {
    using namespace detail;
    std::vector<std::string> columns{"step", "time"};
    columns.insert(columns.end(), column_names.begin(), column_names.end());
    file_ =
        Shared<File>(std::in_place, path, std::ssize(column_names), stencil::is_root(ranks), SeriesFile(path, columns));
    agree_on_file(state_of(ranks), "Series", path, series_header(columns));
    on_root(state_of(ranks), [&] { file_->change([&] { file_->rows.open(); }); });
}

void Series::add(Index step, double time, std::vector<double> const& values) const {
    if (!file_->is_root)
        return;
    if (std::ssize(values) != file_->value_count)
        detail::cannot_write(file_->path, {"a row of ", std::ssize(values), " values for ", file_->value_count,
                                           " columns; give one for each"});
    file_->change([&] {
        auto numbers = detail::join({step, ",", detail::exactly(time)});
        for (double const value : values)
            numbers += ',' + detail::exactly(value);
        file_->rows.add(step, numbers);
    });
}

} // namespace suri::io
