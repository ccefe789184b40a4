// Says how the user's program is built.
#pragma once

#include "process.hpp"

#include <optional>

namespace suri_simd {

enum class Language : std::uint8_t { c, cxx, fortran };

struct Source {
    std::filesystem::path file;
    Language language;
    std::string compiler; ///< the user's own, or empty for LLVM's
    Words flags;
    std::filesystem::path folder; ///< in which it is compiled
    bool is_in_library = false;
};

struct Recipe {
    std::vector<Source> sources;
    Words link_flags;
    std::filesystem::path link_folder;
};

/// Goes by the file's extension.
std::optional<Language> language_of(std::filesystem::path const& file);

/// Whether the flag's value is the next word.
bool takes_value(std::string const& flag);

/// Whether a flag for the compiler changes how the program must be linked.
bool is_also_for_linker(std::string const& flag);

/// Keeps those of another compiler's flags that change what the code means, and that LLVM's compiler knows too.
Words flags_for_llvm(Source const& source);

/// Lets flags that were meant for a compiler in `folder` work in any other.
Words with_absolute_includes(Words flags, std::filesystem::path const& folder);

/// Reads the files that `suri_find_simd` has written into `folder`.
Recipe recipe_of_target(std::filesystem::path const& folder);

} // namespace suri_simd
