// Turns the arguments that the Fortran passes into calls of stages, and keeps their results.
#pragma once

#include "engine.hpp"
#include "verification.hpp"

#include <map>
#include <string>

namespace suri::detail::port {

class Runtime {
public:
    /// Describes a `begin_call` that has not ended.
    struct OpenCall {
        Section written;
        bool is_copied;
    };

    explicit Runtime(Program::Description const& description);

    /// Runs the stage on `arguments`, and returns whether the Fortran's own loops can be left out.
    bool launch(std::size_t stage);
    /// Takes the results of the Fortran's own loops. Unless `assigned` is 0, the array that they assign now lies there.
    void computed(std::size_t stage, std::span<double const> values, Index assigned);
    double result(std::size_t stage, std::size_t number) const { return records_.at(stage).results.at(number); }

    Engine& engine() { return *engine_; }
    void print_statistics() const;

    Arguments arguments;
    bool wants_results = true;
    bool has_launched = false;
    Section last_written;
    std::vector<OpenCall> open_calls;

private:
    struct Record {
        std::vector<double> results;
        Index calls = 0;
        std::map<char const*, Index> declined;
    };

    std::vector<double> run(Call call, bool needs_scratch, bool wanted);
    void run_slices(Call call, Superaccumulator* totals);
    Call redirect_to_scratch(Call& call, Access& written, std::size_t number);
    void verify(Call const& call, bool needs_scratch);

    Program::Description description_;
    std::optional<double> tolerance_;
    BackendCode backend_;
    std::unique_ptr<Engine> engine_;
    std::vector<Record> records_;
    std::vector<std::pair<Index, std::unique_ptr<Allocation>>> scratch_;
    std::optional<Verification> verification_;
};

} // namespace suri::detail::port
