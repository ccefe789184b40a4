#include <suri/ranks/collective.hpp>
#include <suri/schedule/model.hpp>
#include <suri/schedule/tuning_file.hpp>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace suri::detail {
namespace {

std::string entry_for(std::uint64_t key, stencil::Tiles const& tiles) {
    auto const text =
        join({"suri-tiles-1 ", std::to_string(key), " ", tiles.steps, " ", tiles.x, " ", tiles.y, " ", tiles.z, " "});
    return text + std::to_string(digest(text.data(), text.size()));
}

} // namespace

std::uint64_t tuning_key(Plan const& plan, int limit) {
    auto const& grid = *plan.grid;
    auto const device = grid.queue->heap().properties;
    auto text = join({device.name, " ", device.processors, " ", device.shared_cache_bytes, " ", grid.cells(),
                      grid.partition.parts, limit});
    for (auto const& axis : grid.axes)
        text += axis.periodic ? 'p' : 'w';
    for (auto const& planned : plan.stages) {
        auto const& stage = *planned.stage;
        text += join({stage.name, " ", stage.operations, " ", stage.reads, " ", stage.code.lanes, " ",
                      bytes_per_point(stage), stage.halo, stage.box.extents()});
    }
    return digest(text.data(), text.size());
}

std::optional<stencil::Tiles> read_tuning(std::string const& path, std::uint64_t key) {
    std::optional<stencil::Tiles> found;
    if (std::error_code error; !std::filesystem::is_regular_file(path, error))
        return found;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        stencil::Tiles tiles;
        std::string word;
        std::istringstream(line) >> word >> word >> tiles.steps >> tiles.x >> tiles.y >> tiles.z;
        if (line == entry_for(key, tiles) && tiles.steps <= most_fused_steps && is_valid(tiles))
            found = tiles;
    }
    return found;
}

// It begins with a line break too, in case the last writer was cut short.
void write_tuning(std::string const& path, std::uint64_t key, stencil::Tiles const& tiles) {
    if (std::error_code error; !std::filesystem::exists(path, error) || std::filesystem::is_regular_file(path, error))
        std::ofstream(path, std::ios::app) << '\n' + entry_for(key, tiles) + '\n';
}

} // namespace suri::detail
