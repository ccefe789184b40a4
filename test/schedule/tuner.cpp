// The tuner's decisions, on machines whose times are made up.
#include <support/catch.hpp>

#include <suri/schedule/tuner.hpp>

#include <algorithm>
#include <random>

namespace {

using namespace suri::detail;
using suri::Index;

/// Runs steps as the scheduler does. Candidate `i` has tiles whose `y` is `i`, and its step takes `seconds[i]`.
struct Simulation {
    Simulation(std::vector<Candidate> const& candidates, std::vector<double> const& true_seconds, bool eager = false)
        : tuner(candidates, eager), seconds(true_seconds) {}

    void run(Index count) {
        tuner.begin_run(count);
        auto const allowed = tuner.in_use();
        for (Trial trial; (trial = tuner.next_trial(count)).steps > 0; count -= trial.steps) {
            REQUIRE(trial.steps <= count);
            REQUIRE(std::ranges::count(allowed, trial.schedule.tiles.y, [](auto const& s) { return s.tiles.y; }) == 1);
            tuner.record(trial, take(trial.schedule, trial.steps));
        }
        take(tuner.leader(), count);
    }

    double take(Schedule const& schedule, Index steps) {
        double const taken = seconds[static_cast<std::size_t>(schedule.tiles.y)] * static_cast<double>(steps);
        total += taken;
        return taken;
    }

    Tuner tuner;
    std::vector<double> seconds;
    double total = 0;
};

Candidate candidate(Index number, int steps, double predicted) {
    return {.schedule = {{.steps = steps, .y = number}}, .predicted = predicted, .warming_steps = 1};
}

} // namespace

TEST_CASE("the tuner finds the fastest schedule however the steps are cut into runs, and whatever the model says") {
    for (unsigned seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        std::uniform_real_distribution factor(1.0, 3.0);
        Index const length = std::array<Index, 4>{1, 7, 64, 20'000}[seed % 4];
        std::vector<Candidate> candidates;
        std::vector<double> seconds;
        for (Index i = 0; i < 7; ++i) {
            auto const steps = static_cast<int>(lesser(length, static_cast<Index>(random() % 3 * 12)));
            candidates.push_back(candidate(i, steps, i == 0 ? 1 : factor(random)));
            seconds.push_back(factor(random));
        }
        Simulation simulation(candidates, seconds);
        for (Index done = 0; done < 20'000; done += length)
            simulation.run(length);
        CHECK(simulation.tuner.is_settled());
        CHECK(simulation.tuner.timed() == 7);
        CHECK(simulation.tuner.seconds() < 1.03 * std::ranges::min(seconds));
    }
}

TEST_CASE("where the model is right, trials cost a run of any length less than 3%") {
    std::vector const seconds{1.0, 1.05, 1.1, 1.2, 1.9, 4.0};
    for (Index count = 1; count < 3000; count += 1 + count / 10) {
        auto const steps = static_cast<int>(lesser(count, 16));
        std::vector<Candidate> candidates(seconds.size());
        for (std::size_t i = 0; i < seconds.size(); ++i)
            candidates[i] = candidate(static_cast<Index>(i), i % 2 == 0 ? 0 : steps, seconds[i]);
        Simulation simulation(candidates, seconds);
        simulation.run(count);
        CAPTURE(count);
        CHECK(simulation.total < 1.03 * static_cast<double>(count));
        CHECK((count < 100 || simulation.tuner.timed() > 1));
    }
}

TEST_CASE("a run that the model has wrongly fused soon takes single steps") {
    Simulation simulation({candidate(0, 64, 1), candidate(1, 0, 1.2)}, {3, 1});
    simulation.run(64);
    CHECK(!simulation.tuner.leader().fuses());
    CHECK(simulation.total == 16 * 3 + 48);
}

TEST_CASE("a tuner with a file to fill tries everything at once") {
    Simulation simulation({candidate(0, 4, 1), candidate(1, 0, 9), candidate(2, 4, 9)}, {3, 2, 1}, true);
    simulation.run(12);
    CHECK(simulation.tuner.is_settled());
    CHECK(simulation.tuner.leader().tiles.y == 2);
}
