// Checks a run's options, and adds what the environment asks for.
#include <suri/run/run.hpp>

#include <charconv>
#include <cstdlib>

namespace suri::detail {

namespace {

int fused_steps_asked_for() {
    char const* const setting = std::getenv("SURI_FUSED_STEPS");
    std::string_view const text = setting != nullptr ? setting : "";
    int steps = 0;
    if (auto const [end, error] = std::from_chars(text.begin(), text.end(), steps);
        !text.empty() && (error != std::errc{} || end != text.end() || steps < 0))
        fail({"SURI_FUSED_STEPS is \"", text, "\"; it must be 1 or more, or 0 for no limit"});
    return steps;
}

} // namespace

bool asked_to_check_nan() {
    char const* const setting = std::getenv("SURI_CHECK_NAN");
    return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}

stencil::RunOptions effective_options(stencil::RunOptions options) {
    if (options.fused_steps < 0)
        fail({"run: fused_steps is ", options.fused_steps, "; it must be 1 or more, or 0 for no limit"});
    if (auto const& [steps, x, y, z, elements] = options.tiles; !is_valid(options.tiles))
        fail({"run: tiles of ", Vec<3>(x, y, z), " for ", steps,
              " steps; no size can be negative, elements must be 1 or more, and the steps go from 0 to 4096"});
    if (options.tiles.steps == 0 && options.tiles != stencil::Tiles{})
        fail({"run: the tiles have a shape but no steps; set both, or neither"});
    options.fused_steps = options.fused_steps > 0 ? options.fused_steps : fused_steps_asked_for();
    options.check_nan |= asked_to_check_nan();
    return options;
}

} // namespace suri::detail
