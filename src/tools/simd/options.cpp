#include "options.hpp"

#include "failure.hpp"

#include <algorithm>

namespace suri_simd {

char const* const usage = R"(usage: suri-simd [OPTION...] SOURCE... [-- ARGUMENT...]

Compiles a program in C, C++ or Fortran, runs it with the arguments, and reports the loops that could gain from SIMD.

  --json            end with one line of JSON
  --all             list every loop, and not only the first 30
  --compiler NAME   the compiler that you use, such as g++, to report what it vectorises; the default is clang
  -I, -D, -O, -std=, -march=, -f..., -L, -l and so on
                    flags for the compiler and the linker; the default is -O3, and C++20
)";

namespace {

namespace fs = std::filesystem;

bool is_for_linker(std::string const& word) {
    fs::path const extension = fs::path(word).extension();
    if (!word.starts_with('-'))
        return extension == ".o" || extension == ".a" || extension == ".so" || word.find(".so.") != std::string::npos;
    return word.starts_with("-l") || word.starts_with("-L") || word.starts_with("-Wl,") || word == "-Xlinker";
}

Source source_at(fs::path const& file) {
    if (!fs::is_regular_file(file))
        throw Misuse("there is no source file " + file.string() + "; arguments for the program go after --");
    auto const language = language_of(file);
    if (!language)
        throw Misuse(file.string() + " is not a source in C, C++ or Fortran, to judge by its extension; "
                                     "arguments for the program go after --");
    return {file, *language, "", {"-O3"}, fs::current_path()};
}

void add_flags(Source& source, Words const& flags) {
    if (source.language == Language::cxx) {
        source.flags.emplace_back("-std=gnu++20");
        // An installed Suri's packs need only its headers.
        fs::path const headers = (fs::read_symlink("/proc/self/exe").parent_path() / SURI_HEADERS).lexically_normal();
        if (fs::exists(headers / "suri") && headers != "/usr/include")
            source.flags.insert(source.flags.end(), {"-isystem", headers});
    }
    for (std::string const& flag : flags) {
        bool const is_for_cxx = flag.find("++") != std::string::npos;
        if (!flag.starts_with("-std=") || is_for_cxx == (source.language == Language::cxx))
            source.flags.push_back(flag);
    }
}

} // namespace

Options parse_options(Words const& words) {
    Options options;
    Recipe& recipe = options.recipe;
    std::vector<Source> given;
    Words flags;
    std::string compiler;
    auto const end = std::find(words.begin(), words.end(), "--");
    options.arguments.assign(end == words.end() ? end : end + 1, words.end());
    for (auto word = words.begin(); word != end; ++word) {
        auto const value = [&] {
            if (word + 1 == end)
                throw Misuse(*word + " needs a value");
            return *++word;
        };
        if (*word == "--help" || *word == "-h") {
            options.wants_help = true;
        } else if (*word == "--json") {
            options.wants_json = true;
        } else if (*word == "--all") {
            options.wants_all = true;
        } else if (*word == "--compiler" || word->starts_with("--compiler=")) {
            compiler = *word == "--compiler" ? value() : word->substr(word->find('=') + 1);
        } else if (*word == "--cmake-target") { // This is for suri_find_simd alone.
            recipe = recipe_of_target(value());
        } else if (word->starts_with("-o") || *word == "-c") {
            throw Misuse("leave out " + *word + ", since the program is built in a temporary folder and run at once");
        } else if (word->starts_with("--")) {
            throw Misuse("there is no option " + *word);
        } else if (is_for_linker(*word) || word->starts_with('-')) {
            Words& list = is_for_linker(*word) ? recipe.link_flags : flags;
            list.push_back(*word);
            if (takes_value(*word))
                list.push_back(value());
        } else {
            given.push_back(source_at(*word));
        }
    }
    for (Source& source : given) {
        source.compiler = compiler;
        add_flags(source, flags);
        recipe.sources.push_back(std::move(source));
    }
    std::copy_if(flags.begin(), flags.end(), std::back_inserter(recipe.link_flags), is_also_for_linker);
    if (recipe.sources.empty() && !options.wants_help)
        throw Misuse("give at least one source file");
    return options;
}

} // namespace suri_simd
