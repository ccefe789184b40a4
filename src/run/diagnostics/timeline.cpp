// Records a timeline, and writes it in Chrome's trace format.
#include "timed_span.hpp"

#include <suri/ranks/collective.hpp>
#include <suri/run/timeline.hpp>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>

namespace suri {
namespace detail {

using Event = Shared<backend::EventModel>;

struct TimedSpan::Entry {
    char const* category;
    std::string name;
    double start;
    double end = 0;
    /// On a GPU, the times count from `origin`, which happened at `start`.
    Event origin{};
    Event first{};
    Event last{};
};

struct TimelineState {
    struct Origin {
        Shared<AnyQueue> queue;
        Event event;
        double time;
    };

    double now() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - zero).count(); }

    Origin const& origin_of(Shared<AnyQueue> const& queue) {
        if (!origins.contains(&*queue)) {
            auto const event = queue->model().record(true);
            event->wait();
            origins.emplace(&*queue, Origin{queue, event, now()});
        }
        return origins.at(&*queue);
    }

    Shared<Transport> ranks;
    std::chrono::steady_clock::time_point zero{};
    std::deque<TimedSpan::Entry> entries{};
    std::map<AnyQueue const*, Origin> origins{};
};

namespace {

thread_local TimelineState* recording = nullptr;

std::string json_string(std::string_view text) {
    std::string escaped = "\"";
    for (char const c : text) {
        char code[8];
        std::snprintf(code, sizeof code, "\\u%04x", static_cast<unsigned char>(c));
        escaped += c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ' ? std::string(code) : std::string(1, c);
    }
    return escaped + '"';
}

/// The trace shows a rank as a process, with its host as thread 0 and its GPU as thread 1.
std::string events_of(TimelineState const& timeline, int rank) {
    std::string text = join({rank == 0 ? "" : ",\n", R"({"ph": "M", "name": "process_name", "pid": )", rank,
                             R"(, "args": {"name": "rank )", rank, "\"}}"});
    for (auto entry : timeline.entries) {
        if (entry.last) {
            entry.last->wait();
            entry.end = entry.start + entry.last->seconds_since(*entry.origin);
            entry.start += entry.first->seconds_since(*entry.origin);
        }
        auto const microseconds = [](double seconds) {
            return exactly(static_cast<double>(static_cast<Index>(seconds * 1e9)) / 1e3);
        };
        text +=
            join({",\n", R"({"ph": "X", "name": )", json_string(entry.name), R"(, "cat": ")", entry.category,
                  R"(", "pid": )", rank, R"(, "tid": )", entry.last ? 1 : 0, R"(, "ts": )", microseconds(entry.start),
                  R"(, "dur": )", microseconds(greater(entry.end - entry.start, 0.0)), "}"});
    }
    return text;
}

/// Returns why the writing has failed, or an empty text.
std::string write_events(TimelineState const& timeline, std::string const& path) {
    auto const& ranks = timeline.ranks;
    auto text = events_of(timeline, ranks ? ranks->rank : 0);
    auto size = text.size();
    if (ranks && ranks->rank > 0) {
        ranks->send(&size, sizeof size, 0);
        ranks->send(text.data(), static_cast<Index>(size), 0);
        ranks->wait();
        return {};
    }
    std::ofstream file(path);
    int const error = file ? 0 : errno;
    file << "{\"traceEvents\": [\n" << text;
    for (int rank = 1; ranks && rank < ranks->count; ++rank) {
        ranks->receive(&size, sizeof size, rank);
        ranks->wait();
        text.resize(size);
        ranks->receive(text.data(), static_cast<Index>(size), rank);
        ranks->wait();
        file << text;
    }
    file << "\n]}\n" << std::flush;
    return file ? ""
                : join({"cannot write the timeline to \"", path,
                        "\": ", std::string_view(std::strerror(error != 0 ? error : errno))});
}

} // namespace

TimedSpan::TimedSpan(char const* category, std::string_view name) {
    if (recording != nullptr)
        entry_ = within_memory(
            {"a timeline, which has grown to ", std::ssize(recording->entries), " spans; record fewer steps"},
            [&] { return &recording->entries.emplace_back(Entry{category, std::string(name), recording->now()}); });
}

TimedSpan::TimedSpan(GridState const& grid, char const* category, std::string_view name) : TimedSpan(category, name) {
    if (entry_ == nullptr || !grid.is_gpu())
        return;
    auto const& origin = recording->origin_of(grid.queue);
    entry_->origin = origin.event;
    entry_->start = origin.time;
    entry_->first = grid.queue->model().record(true);
    grid_ = &grid;
}

bool TimedSpan::is_recorded() {
    return recording != nullptr;
}

TimedSpan::~TimedSpan() {
    if (entry_ == nullptr || recording == nullptr)
        return;
    entry_->end = recording->now();
    try {
        if (grid_ != nullptr)
            entry_->last = grid_->queue->model().record(true);
    } catch (Error const&) { // The queue has failed, which the run reports.
        entry_->end = entry_->start;
    }
}

} // namespace detail

stencil::Timeline::Timeline(Ranks const& ranks) : state_(std::in_place, detail::state_of(ranks)) {
    if (detail::recording != nullptr)
        detail::fail({"this thread is already recording a timeline; let that one end first"});
    if (state_->ranks)
        detail::agree(*state_->ranks, "the start of a timeline");
    state_->zero = std::chrono::steady_clock::now();
    detail::recording = &*state_;
}

stencil::Timeline::~Timeline() {
    detail::recording = nullptr;
}

void stencil::Timeline::write(std::string const& path) const {
    auto const& ranks = state_->ranks;
    if (ranks)
        detail::agree(*ranks, "the writing of a timeline");
    detail::together(ranks, [&] {
        auto const failure = detail::write_events(*state_, path);
        if (auto const roots = ranks ? detail::text_from(*ranks, failure, 0) : failure; !roots.empty())
            throw detail::CommonError(roots);
    });
}

} // namespace suri
