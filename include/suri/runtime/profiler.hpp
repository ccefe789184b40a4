#pragma once

#include <suri/core/integer.hpp>

#include <string>
#include <string_view>

namespace suri {

/// A call of the host that a profiler is told of.
struct Activity {
    enum class Kind : std::uint8_t { launch, copy, wait, allocate, release, section };

    Kind kind;
    std::string_view label;     ///< of the kernel, buffer or section; for a copy, of its destination
    std::string_view backend{}; ///< empty for a section
    int device = 0;
    Index bytes = 0;
};

/// Hears of every activity between `add_profiler` and `remove_profiler`, on the thread that makes the call.
/// On an asynchronous queue, an activity spans only the submission.
class Profiler {
public:
    virtual void begin(Activity const& activity) noexcept = 0;
    virtual void end(Activity const& activity) noexcept = 0;

protected:
    ~Profiler() = default;
};

/// Up to eight at a time.
void add_profiler(Profiler& profiler);

/// The profiler must outlive the calls that other threads are making.
void remove_profiler(Profiler& profiler) noexcept;

namespace detail {

/// Reports an activity that lasts as long as it does.
class Traced {
public:
    explicit Traced(Activity const& activity) noexcept;
    Traced(Traced const&) = delete;
    Traced& operator=(Traced const&) = delete;
    ~Traced();

private:
    Activity activity_;
    std::uint64_t profilers_added_; ///< later ones must not hear of the end alone
};

} // namespace detail

/// Labels a scope of host code for the profilers.
class Section {
public:
    explicit Section(std::string_view label) : label_(label), traced_({Activity::Kind::section, label_}) {}

private:
    std::string label_;
    detail::Traced traced_;
};

} // namespace suri
