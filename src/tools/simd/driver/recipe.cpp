#include "recipe.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace suri_simd {
namespace {

bool is_one_of(llvm::StringRef word, std::initializer_list<llvm::StringRef> words) {
    return llvm::is_contained(words, word);
}

bool starts_with_one_of(llvm::StringRef word, std::initializer_list<llvm::StringRef> starts) {
    return llvm::any_of(starts, [&](llvm::StringRef start) { return word.starts_with(start); });
}

bool is_shared_flag(llvm::StringRef flag, Language language) {
    if (starts_with_one_of(flag, {"-D", "-U", "-I", "-O", "-march=", "-mcpu=", "-ffp-contract="}) ||
        is_one_of(flag, {"-fopenmp", "-ffast-math"}))
        return true;
    if (language == Language::fortran)
        return starts_with_one_of(flag, {"-fdefault-", "-ffixed-", "-fconvert="}) ||
               is_one_of(flag, {"-cpp", "-nocpp", "-ffree-form", "-fbackslash"});
    return starts_with_one_of(
               flag, {"-i", "-std=", "-stdlib=", "--sysroot=", "--gcc-", "-mavx", "-msse", "-mfma", "-mbmi"}) ||
           is_one_of(flag,
                     {"-pthread", "-fopenmp-simd", "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing",
                      "-fwrapv", "-fcommon", "-fno-exceptions", "-fno-rtti", "-fsigned-char", "-funsigned-char",
                      "-fms-extensions", "-funsafe-math-optimizations", "-fassociative-math", "-fno-signed-zeros",
                      "-ffinite-math-only", "-frounding-math", "-ansi"});
}

} // namespace

std::optional<Language> language_of(std::filesystem::path const& file) {
    std::string const extension = llvm::StringRef(file.extension().string()).lower();
    if (file.extension() == ".c")
        return Language::c;
    if (is_one_of(extension, {".c", ".cc", ".cp", ".cpp", ".cxx", ".c++"}))
        return Language::cxx;
    if (is_one_of(extension, {".f", ".for", ".ftn", ".fpp", ".f77", ".f90", ".f95", ".f03", ".f08"}))
        return Language::fortran;
    return std::nullopt;
}

bool takes_value(std::string const& flag) {
    return is_one_of(flag, {"-D",        "-U",          "-I",      "-J",       "-L",      "-l",         "-o",
                            "-x",        "-MF",         "-MT",     "-isystem", "-iquote", "-idirafter", "-include",
                            "-isysroot", "-module-dir", "-Xclang", "-Xlinker", "-mllvm",  "--param"});
}

Words with_absolute_includes(Words flags, std::filesystem::path const& folder) {
    for (std::size_t index = 0; index < flags.size(); ++index) {
        if (index > 0 && flags[index - 1] == "-I")
            flags[index] = folder / flags[index];
        else if (flags[index].starts_with("-I") && flags[index].size() > 2)
            flags[index] = "-I" + (folder / flags[index].substr(2)).string();
    }
    return flags;
}

bool is_also_for_linker(std::string const& flag) {
    return is_one_of(flag, {"-fopenmp", "-ffast-math", "-Ofast"}) ||
           starts_with_one_of(flag, {"-stdlib=", "-fsanitize"});
}

Words flags_for_llvm(Source const& source) {
    Words kept;
    for (auto flag = source.flags.begin(); flag != source.flags.end();) {
        auto const end = flag + (takes_value(*flag) && flag + 1 != source.flags.end() ? 2 : 1);
        if (*flag == "-Ofast") // The level is set later.
            kept.emplace_back("-ffast-math");
        else if (source.compiler.empty() || is_shared_flag(*flag, source.language))
            kept.insert(kept.end(), flag, end);
        flag = end;
    }
    return kept;
}

} // namespace suri_simd
