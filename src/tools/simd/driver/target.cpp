// Reads how CMake builds a target: the commands that compile its objects, and the command that links them.
#include "../failure.hpp"
#include "files.hpp"
#include "recipe.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/StringSaver.h>

#include <map>
#include <set>

namespace suri_simd {
namespace {

namespace fs = std::filesystem;

/// Each line of the list has a library and its objects, with tabs between them.
std::map<fs::path, fs::path> libraries_of_objects(fs::path const& list) {
    std::map<fs::path, fs::path> libraries;
    for (std::string const& line : lines_of(list)) {
        auto const [library, objects] = llvm::StringRef(line).split('\t');
        for (llvm::StringRef const object : llvm::split(objects, '\t'))
            libraries[fs::path(object.str()).lexically_normal()] = fs::path(library.str()).lexically_normal();
    }
    return libraries;
}

Words split_command(llvm::StringRef command) {
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver saver(memory);
    llvm::SmallVector<char const*> words;
    llvm::cl::TokenizeGNUCommandLine(command, saver, words);
    return {words.begin(), words.end()};
}

/// Whether the flag would write files, or change how the compiler's remarks look.
bool is_left_out(llvm::StringRef flag) {
    return flag == "-c" || llvm::any_of(std::array{"-o", "-M", "-J", "-module-dir", "-fdiagnostics", "-fcolor",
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
    auto const libraries = libraries_of_objects(folder / "libraries.txt");
    std::set<fs::path> replaced;
    fs::path const database = lines_of(folder / "commands.txt").at(0);
    auto commands = llvm::json::parse(text_of(database));
    if (!commands || commands->getAsArray() == nullptr)
        throw Failure("cannot read " + database.string() + ". " + llvm::toString(commands.takeError()));

    Recipe recipe;
    Words link = lines_of(folder / "link.txt");
    recipe.link_folder = link.at(0);
    link.erase(link.begin());
    std::set<fs::path> linked;
    for (std::string const& word : link)
        linked.insert((recipe.link_folder / word).lexically_normal());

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
        auto const library = libraries.find(object);
        fs::path const input = library != libraries.end() && !linked.contains(object) ? library->second : object;
        if (!linked.contains(input))
            continue;
        // An archive stays among the linker's inputs, for its members in other languages.
        source.is_in_library = input.extension() == ".a";
        if (!source.is_in_library)
            replaced.insert(input);
        recipe.sources.push_back(std::move(source));
    }
    if (recipe.sources.empty())
        throw Failure("the target has no source in C, C++ or Fortran that " + database.string() + " lists");

    read_command(link, recipe.link_folder, replaced, recipe.link_flags);
    // The other flags are for the user's compiler, which may not be clang.
    llvm::erase_if(recipe.link_flags, [](std::string const& flag) {
        return (flag.starts_with("-f") && !is_also_for_linker(flag)) || flag.starts_with("-m") ||
               flag.starts_with("-std=") || flag == "-cpp" || flag.starts_with("-Wl,--dependency-file");
    });
    return recipe;
}

} // namespace suri_simd
