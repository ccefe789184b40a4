#include "options.hpp"

#include <suri/io/config.hpp>
#include <suri/io/number.hpp>
#include <suri/io/picture.hpp>
#include <suri/run/timeline.hpp>

#include <CLI/CLI.hpp>

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <optional>

namespace example {
namespace {

namespace fs = std::filesystem;
namespace st = suri::stencil;

constexpr char const* long_runs = "Long runs";

/// CLI11's own conversion reads "010" as 8, and clamps what is too large.
template <class Number>
CLI::Option* add_number(CLI::App& app, std::string const& name, Number& number, int least, std::string const& help) {
    constexpr bool whole = std::is_integral_v<Number>;
    auto const parse = [&number, name, least](std::string const& text) {
        auto const [end, error] = suri::detail::read_number(text, number);
        if (error == std::errc::result_out_of_range)
            throw CLI::ValidationError(name, text + " does not fit in 64 bits");
        if (error != std::errc{} || end != text.data() + text.size() || !(number >= least))
            throw CLI::ValidationError(name, '"' + text + (whole ? "\" is not a whole" : "\" is not a") +
                                                 " number of " + std::to_string(least) + " or more");
    };
    auto* const option = app.add_option_function<std::string>(name, parse, help)->type_name(whole ? "N" : "X");
    return number > 0 && std::isfinite(number) ? option->default_str(std::to_string(std::llround(number))) : option;
}

CLI::Option* add_file(CLI::App& app, std::string const& name, std::string& path, std::string const& help) {
    return app.add_option(name, path, help)->type_name("FILE")->check([](std::string const& text) {
        return text.empty() ? "the file has no name" : "";
    });
}

void add_field_options(CLI::App& app, About const& about, Options& to) {
    add_file(app, "--output", to.output, "Write a PNG of the middle slice to this file, or into this folder")
        ->type_name("PATH");
    add_file(app, "--timeline", to.timeline, "Write when each rank computes, packs and waits, as a Chrome trace");
    if (about.reference != nullptr)
        app.add_flag("--reference", to.reference, std::string("Run a case with a known answer: ") + about.reference);
}

void add_solver_options(CLI::App& app, About const& about, Options& to) {
    add_number(app, "--bandwidth", to.bandwidth, 0, "Compare T_eff with so many GB/s, and do not measure the memory's")
        ->envname("SURI_BANDWIDTH");
    app.option_defaults()->group(long_runs);
    if (about.file_option != nullptr)
        add_file(app, about.file_option, to.file, about.file_help);
    add_file(app, "--checkpoint", to.checkpoint, "Save the run at its end, at a stop and at intervals");
    add_number(app, "--checkpoint-every", to.checkpoint_every, 0, "Save it every so many steps");
    add_number(app, "--checkpoint-seconds", to.checkpoint_seconds, 0, "Save it every so many seconds; 0 for never");
    add_file(app, "--restart", to.restart, "Go on from a checkpoint; --steps counts from the first run's start");
    add_number(app, "--wall-time", to.wall_time, 0, "Stop after so many seconds");
    add_file(app, "--snapshots", to.snapshots, "Write the fields as an XDMF series, for ParaView and VisIt");
    add_number(app, "--stride", to.stride, 1, "Keep only every so many points of each axis in them");
    add_number(app, "--compress", to.compress, 0, "Deflate them, at a level from 1 to 9");
    add_file(app, "--series", to.series, "Write the results as rows of a CSV file");
    add_number(app, "--every", to.every, 0, "Write pictures, snapshots and rows every so many steps");
    add_number(app, "--every-time", to.every_time, 0, "Write them every so much simulated time");
}

/// Sets the options that the command line has not.
void apply_config(CLI::App& app, std::string const& path) {
    std::vector<std::string> keys;
    for (auto const* option : app.get_options())
        if (auto const& name = option->get_lnames().front(); name != "help" && name != "config")
            keys.push_back(name);
    for (auto const& [key, value, line] : suri::io::read_config(path, keys)) {
        try {
            if (auto* const option = app.get_option("--" + key); option->count() == 0)
                option->add_result(value)->run_callback();
        } catch (CLI::Error const& error) {
            throw CLI::ValidationError(path + ':' + std::to_string(line), error.what());
        }
    }
}

/// CLI11's own rules would overlook the config file.
void check_combinations(CLI::App const& app, About const& about, Options const& options) {
    auto const given = [&](char const* name) {
        auto const* const option = name != nullptr ? app.get_option_no_throw(name) : nullptr;
        return option != nullptr && option->count() > 0;
    };
    for (auto const* option : app.get_options())
        if (auto const name = option->get_name(); options.reference && option->count() > 0)
            if (name == "--size" || name == "--steps" || name == "--order" || option->get_group() == long_runs)
                throw CLI::ExcludesError("--reference", name);
    for (auto const& [option, needed] : {std::pair("--checkpoint-every", "--checkpoint"),
                                         {"--checkpoint-seconds", "--checkpoint"},
                                         {"--stride", "--snapshots"},
                                         {"--compress", "--snapshots"}})
        if (given(option) && !given(needed))
            throw CLI::RequiresError(option, needed);
    for (char const* interval : {"--every", "--every-time"})
        if (given(interval) && !given("--output") && !given("--snapshots") && !given("--series") &&
            !given(about.file_option))
            throw CLI::RequiresError(interval, "--output, --snapshots or --series");

    // No output may replace an input or another output, except that a run may save where it restarts from.
    std::vector<std::pair<std::string, fs::path>> files;
    for (auto const* option : app.get_options()) {
        if (option->count() == 0 || (!option->get_type_name().starts_with("FILE") && option->get_name() != "--output"))
            continue;
        std::error_code unreachable; // whoever uses the file reports that
        auto name = option->results().back();
        if (option->get_name() == "--snapshots" && !name.ends_with(".xmf") && !name.ends_with(".xdmf"))
            name += ".xmf";
        auto const file = fs::weakly_canonical(fs::absolute(name), unreachable);
        for (auto const& [other, its] : files)
            if (its == file && !unreachable && !(other == "--checkpoint" && option->get_name() == "--restart"))
                throw CLI::ValidationError(option->get_name(), "it names the same file as " + other);
        files.emplace_back(option->get_name(), file);
    }
}

void prepare_picture(About const& about, std::string& path) {
    try {
        if (fs::is_directory(path))
            path = fs::path(path) / (std::string(about.name) + ".png");
        if (st::is_root())
            suri::io::check_png_path(path);
    } catch (std::exception const& error) {
        throw CLI::ValidationError("--output", error.what());
    }
}

int complain(About const& about, char const* message, int exit_code) {
    if (st::rank_count() > 1)
        st::stop_all_ranks(message);
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", about.name, message);
    return exit_code;
}

/// The exit code of a run that has succeeded, unless its results have been lost on their way out.
int check_printed(About const& about) {
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0)
        return 0;
    return complain(about, "cannot write the results to standard output; is the disk full, or the pipe closed?", 1);
}

} // namespace

int with_options(int argc, char** argv, About const& about, std::vector<std::string> const& backends,
                 std::function<void(Options const&)> const& body) {
    Options options{
        .size = about.size, .steps = about.steps, .iterations = about.iterations, .backend = backends.front()};
    bool const root = st::is_root(); // which also shares the cores out, before a report names this rank's
    std::string config;
    CLI::App app(about.description, about.name);
    add_number(app, "--size", options.size, 1, std::string("The number of ") + about.unit);
    add_number(app, "--steps", options.steps, 0, "The number of steps");
    app.add_option("--backend", options.backend, "Where to run")->check(CLI::IsMember(backends))->capture_default_str();
    add_file(app, "--config", config, "Read options from lines such as \"size = 64\"; the command line comes first");
    app.add_flag("--json", options.json, "End the output with one line of JSON");
    if (about.has_order)
        add_number(app, "--order", options.order, 4, "The order of the differences")->check(CLI::IsMember({"4", "8"}));
    if (about.iterations > 0)
        add_number(app, "--iterations", options.iterations, 0, "The number of gradients that the descent takes");
    if (about.is_solver || about.iterations > 0)
        add_field_options(app, about, options);
    if (about.is_solver)
        add_solver_options(app, about, options);
    try {
        app.parse(argc, argv);
        if (!config.empty())
            apply_config(app, config);
        if (about.is_solver || about.iterations > 0)
            check_combinations(app, about, options);
        if (options.reference) {
            options.size = about.reference_size;
            options.steps = about.reference_steps;
        }
        if (!options.output.empty())
            prepare_picture(about, options.output);
    } catch (CLI::Success const& request) {
        if (root)
            app.exit(request);
        return check_printed(about);
    } catch (std::exception const& error) {
        return complain(about, error.what(), 2);
    }

    try {
        std::optional<st::Timeline> timeline;
        if (!options.timeline.empty())
            timeline.emplace();
        body(options);
        if (timeline)
            timeline->write(options.timeline);
    } catch (std::exception const& error) {
        return complain(about, error.what(), 1);
    }
    return check_printed(about);
}

} // namespace example
