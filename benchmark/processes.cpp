// Costs that belong to a whole process: compile time and peak memory.
#include "memory.hpp"

#include <cmath>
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
    for (auto const& codegen : recipes) {
        std::ifstream words(SURI_BINARY_DIR "/" + codegen);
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

/// The peaks of `diffusion_cube` with two sets of arguments, each divided by its points.
void compare_peaks(benchmark::State& state, double limit, std::vector<std::string> const& ours,
                   std::vector<std::string> const& baseline) {
    auto const peak = [](std::vector<std::string> words) {
        double const points = std::pow(std::stod(words[0]), 3);
        words.insert(words.begin(), SURI_BINARY_DIR "/diffusion_cube");
        return execute(words) / points;
    };
    if (!bench::reset_peak_memory(state))
        return;
    double own = 0;
    for ([[maybe_unused]] auto iteration : state)
        state.SetIterationTime(bench::seconds([&] { own = peak(ours); }));
    if (double const other = peak(baseline); bench::require(state, own > 0 && other > 0, "a program failed")) {
        bench::report(state, own / other, bench::at_most(limit));
        state.counters["bytes_per_point"] = own;
    }
}

void peak_memory(benchmark::State& state) {
    compare_peaks(state, 1.15, {"512"}, {"512", "plain"});
}

void fused_flat_memory(benchmark::State& state) {
    compare_peaks(state, 1.1, {std::to_string(state.range())}, {"128"});
}

SURI_COMPARISON(peak_memory, 1);
SURI_COMPARISON(fused_flat_memory, 1)->Arg(276)->Arg(512);
SURI_COMPARISON(compile_axpy, 21);
SURI_COMPARISON(compile_diffusion, 11);
SURI_COMPARISON(compile_mhd, 3);

} // namespace
