// Reads how CMake builds a target: the commands that compile its objects, and the command that links them.
#include "../failure.hpp"
#include "files.hpp"
#include "recipe.hpp"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/StringSaver.h>

#include <set>

namespace suri_simd {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> paths_in(fs::path const& list) {
    std::set<fs::path> paths;
    for (std::string const& line : lines_of(list))
        paths.insert(fs::path(line).lexically_normal());
    return paths;
}

Words split_command(llvm::StringRef command) {
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver saver(memory);
    llvm::SmallVector<char const*> words;
    llvm::cl::TokenizeGNUCommandLine(command, saver, words);
    return {words.begin(), words.end()};
}

/// Whether the flag would write files, postpone the optimiser, or change how the compiler's remarks look.
bool is_left_out(llvm::StringRef flag) {
    return flag == "-c" || llvm::any_of(std::array{"-o", "-M", "-J", "-module-dir", "-flto", "-fdiagnostics", "-fcolor",
                                                   "-Werror", "--coverage", "-fprofile-", "-fpreprocessed"},
                                        [&](char const* start) { return flag.starts_with(start); });
}

/// Takes the flags from a command, and returns its output.
fs::path read_command(Words const& command, fs::path const& folder, std::set<fs::path> const& inputs, Words& flags) {
    fs::path output;
    for (auto word = command.begin() + 1; word != command.end();) {
        auto const end = std::min(word + (takes_value(*word) ? 2 : 1), command.end());
        if (*word == "-o")
            output = (folder / end[-1]).lexically_normal();
        if (word->starts_with("-J"))
            flags.push_back("-I" + (*word == "-J" ? end[-1] : word->substr(2)));
        if (!is_left_out(*word) && !inputs.contains((folder / *word).lexically_normal()))
            flags.insert(flags.end(), word, end);
        word = end;
    }
    return output;
}

} // namespace

Recipe recipe_of_target(fs::path const& folder) {
    auto const objects = paths_in(folder / "objects.txt");
    auto replaced = paths_in(folder / "libraries.txt");
    fs::path const database = lines_of(folder / "commands.txt").at(0);
    auto commands = llvm::json::parse(text_of(database));
    if (!commands || commands->getAsArray() == nullptr)
        throw Failure("cannot read " + database.string() + ". " + llvm::toString(commands.takeError()));

    Recipe recipe;
    Words link = lines_of(folder / "link.txt");
    recipe.link_folder = link.at(0);
    link.erase(link.begin());
    std::set<fs::path> linked_directly;
    for (std::string const& word : link)
        linked_directly.insert((recipe.link_folder / word).lexically_normal());

    for (llvm::json::Value const& entry : *commands->getAsArray()) {
        auto const member = [&](char const* name) {
            return entry.getAsObject() != nullptr ? entry.getAsObject()->getString(name).value_or("").str() : "";
        };
        Words const command = split_command(member("command"));
        fs::path const file = fs::path(member("file")).lexically_normal();
        auto const language = language_of(file);
        if (!language || command.empty())
            continue;
        Source source{file, *language, command.front(), {}, member("directory")};
        fs::path const object = read_command(command, source.folder, {file}, source.flags);
        source.is_in_library = !linked_directly.contains(object);
        if (objects.contains(object)) {
            recipe.sources.push_back(std::move(source));
            replaced.insert(object);
        }
    }
    if (recipe.sources.empty())
        throw Failure("the target has no source in C, C++ or Fortran that " + database.string() + " lists");

    read_command(link, recipe.link_folder, replaced, recipe.link_flags);
    // The other flags are for the user's compiler, which may not be clang.
    llvm::erase_if(recipe.link_flags, [](llvm::StringRef flag) {
        return (flag.starts_with("-f") && flag != "-fopenmp" && !flag.starts_with("-fsanitize")) ||
               flag.starts_with("-m") || flag.starts_with("-std=") || flag == "-cpp" ||
               flag.starts_with("-Wl,--dependency-file");
    });
    return recipe;
}

} // namespace suri_simd
