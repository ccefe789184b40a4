#pragma once

#include <suri/core/integer.hpp>

#include <string>
#include <string_view>

namespace suri {

/// Describes one call of the host to a profiler.
struct Activity {
    enum class Kind : std::uint8_t { launch, copy, wait, allocate, release, section };

    Kind kind;
    std::string_view label;     ///< It names the kernel, buffer or section, or a copy's destination.
    std::string_view backend{}; ///< It is empty for a section.
    int device = 0;
    Index bytes = 0;
};

/// A profiler is told of every activity between `add_profiler` and `remove_profiler`, on the thread that makes the
/// call. On an asynchronous queue, an activity spans only the submission of the work.
class Profiler {
public:
    virtual void begin(Activity const& activity) noexcept = 0;
    virtual void end(Activity const& activity) noexcept = 0;

protected:
    ~Profiler() = default;
};

/// Registers a profiler. Up to eight can be registered at a time.
void add_profiler(Profiler& profiler);

/// The profiler must stay alive until the calls that other threads are making have returned.
void remove_profiler(Profiler& profiler) noexcept;

namespace detail {

/// Reports an activity to the profilers, from its construction to the end of its scope.
class ActivityScope {
public:
    explicit ActivityScope(Activity const& activity) noexcept;
    ActivityScope(ActivityScope const&) = delete;
    ActivityScope& operator=(ActivityScope const&) = delete;
    ~ActivityScope();

private:
    Activity activity_;
    /// Profilers that are added later have not seen the activity begin, so they must not see it end.
    std::uint64_t profilers_added_;
};

} // namespace detail

/// Labels a scope of host code for the profilers.
class Section {
public:
    explicit Section(std::string_view label) : label_(label), activity_scope_({Activity::Kind::section, label_}) {}

private:
    std::string label_;
    detail::ActivityScope activity_scope_;
};

} // namespace suri
