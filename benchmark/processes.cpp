// Costs that belong to a whole process: compile time and peak memory.
#include "compare.hpp"

#include <fstream>

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

/// Runs a program to its end, and returns its peak resident bytes, or 0 if it failed.
double execute(std::vector<std::string> command) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (auto& word : command)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    pid_t child = 0;
    int status = 0;
    rusage usage{};
    if (posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0)
        return 0;
    return 1024 * static_cast<double>(usage.ru_maxrss);
}

/// Compiles and links `source` with the words that CMake wrote to `recipes`, one a line.
bool build(std::vector<std::string> const& recipes, std::string const& source) {
    std::vector<std::string> command{SURI_COMPILER, SURI_SOURCE_DIR "/" + source, "-o", SURI_BINARY_DIR "/compiled"};
    for (auto const& recipe : recipes) {
        std::ifstream words(SURI_BINARY_DIR "/" + recipe);
        for (std::string word; std::getline(words, word);)
            command.push_back(word);
    }
    return execute(command) > 0;
}

void compile_time(benchmark::State& state, std::string const& source, double limit) {
    bool built = true;
    bench::compare(
        state, bench::at_most(limit), [&] { built &= build({"suri.flags"}, source); },
        [&] { built &= build({"plain.flags"}, "benchmark/programs/plain_axpy.cpp"); });
    bench::require(state, built, "a program did not compile");
}

void compile_axpy(benchmark::State& state) {
    compile_time(state, "test/front_door/axpy.cpp", 2.5);
}

void compile_diffusion(benchmark::State& state) {
    compile_time(state, "test/front_door/diffusion.cpp", 6);
}

void compile_mhd(benchmark::State& state) {
    bool built = true;
    bench::compare(
        state, bench::at_most(6), [&] { built &= build({"example.flags", "suri.flags"}, "example/mhd.cpp"); },
        [&] { built &= build({"suri.flags"}, "test/front_door/diffusion.cpp"); });
    bench::require(state, built, "a program did not compile");
}

void peak_memory(benchmark::State& state) {
    // A child's peak starts from its parent's, which earlier benchmarks have raised.
    if (!bench::require(state, static_cast<bool>(std::ofstream("/proc/self/clear_refs") << "5" << std::flush),
                        "cannot reset this process's peak memory"))
        return;
    double ours = 0;
    for ([[maybe_unused]] auto iteration : state)
        state.SetIterationTime(bench::seconds([&] { ours = execute({SURI_BINARY_DIR "/diffusion_512"}); }));
    double const bare = execute({SURI_BINARY_DIR "/diffusion_512", "plain"});
    if (bench::require(state, ours > 0 && bare > 0, "a program failed")) {
        bench::report(state, ours / bare, bench::at_most(1.15));
        state.counters["MB"] = ours / 1e6;
    }
}

SURI_COMPARISON(peak_memory, 1);
SURI_COMPARISON(compile_axpy, 21);
SURI_COMPARISON(compile_diffusion, 11);
SURI_COMPARISON(compile_mhd, 3);

} // namespace
