#include "options.hpp"

#include "picture.hpp"

#include <suri/run/timeline.hpp>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <charconv>
#include <cstdio>
#include <filesystem>
#include <optional>

namespace example {
namespace {

namespace st = suri::stencil;

/// CLI11's own conversion reads "010" as 8, and clamps what is too large.
void add_count(CLI::App& app, std::string const& name, std::int64_t& count, std::int64_t least,
               std::string const& help) {
    auto const parse = [&count, name, least](std::string const& text) {
        auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
        if (error == std::errc::result_out_of_range)
            throw CLI::ValidationError(name, text + " does not fit in 64 bits");
        if (error != std::errc{} || end != text.data() + text.size() || count < least)
            throw CLI::ValidationError(name, '"' + text + "\" is not a whole number of " + std::to_string(least) +
                                                 " or more");
    };
    app.add_option_function<std::string>(name, parse, help)->type_name("N")->default_str(std::to_string(count));
}

int complain(About const& about, char const* message, int exit_code) {
    if (st::rank_count() > 1)
        st::stop_all_ranks(message);
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", about.name, message);
    return exit_code;
}

} // namespace

int with_options(int argc, char** argv, About const& about, std::vector<std::string> const& backends,
                 std::function<void(Options const&)> const& body) {
    Options options{.size = about.size, .steps = about.steps, .output = "", .backend = backends.front(), .json = false};
    bool const root = st::is_root(); // which also shares the cores out, before a report names this rank's
    CLI::App app(about.description, about.name);
    add_count(app, "--size", options.size, 1, std::string("The number of ") + about.unit);
    add_count(app, "--steps", options.steps, 0, "The number of steps");
    app.add_option("--backend", options.backend, "Where to run")->check(CLI::IsMember(backends))->capture_default_str();
    if (about.draws)
        app.add_option("--output", options.output, "Write a PNG of the middle slice to this file, or into this folder")
            ->type_name("PATH");
    if (about.draws)
        app.add_option("--timeline", options.timeline,
                       "Write when each rank computes, packs and waits, as a Chrome trace")
            ->type_name("FILE");
    app.add_flag("--json", options.json, "End the output with one line of JSON");
    if (about.reference != nullptr)
        app.add_flag("--reference", options.reference,
                     std::string("Run a case with a known answer: ") + about.reference)
            ->excludes("--size", "--steps");
    try {
        app.parse(argc, argv);
        if (options.reference) {
            options.size = about.reference_size;
            options.steps = about.reference_steps;
        }
        if (!options.output.empty() && root) {
            if (std::filesystem::is_directory(options.output))
                options.output = std::filesystem::path(options.output) / (std::string(about.name) + ".png");
            check_picture_path(options.output); // now, and not after the run
        }
    } catch (CLI::Success const& request) {
        return root ? app.exit(request) : 0;
    } catch (CLI::Error const& error) {
        return complain(about, error.what(), 2);
    } catch (std::exception const& error) {
        return complain(about, (std::string("--output: ") + error.what()).c_str(), 2);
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
    return 0;
}

} // namespace example
