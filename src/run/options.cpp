// Checks a run's options, and adds what the environment asks for.
#include <suri/run/scheduler.hpp>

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

void check_tiles(char const* call, stencil::Tiles const& tiles) {
    if (auto const& [steps, x, y, z, elements] = tiles; !is_valid(tiles))
        fail({call, ": the tiles have steps = ", steps, ", a size of ", Vec<3>(x, y, z), " and elements = ", elements,
              "; no size can be negative, elements must be 1 or more, and the steps go from 0 to 4096"});
    if (tiles.steps == 0 && tiles != stencil::Tiles{})
        fail({call, ": the tiles have a shape but no steps; set both, or neither"});
}

stencil::RunOptions effective_options(stencil::RunOptions options) {
    if (options.fused_steps < 0)
        fail({"run: fused_steps is ", options.fused_steps, "; it must be 1 or more, or 0 for no limit"});
    check_tiles("run", options.tiles);
    options.fused_steps = options.fused_steps > 0 ? options.fused_steps : fused_steps_asked_for();
    options.check_nan |= asked_to_check_nan();
    return options;
}

} // namespace suri::detail
