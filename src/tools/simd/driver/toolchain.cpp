#include "toolchain.hpp"

#include "../failure.hpp"
#include "files.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>

namespace suri_simd {

std::string llvm_compiler(Language language) {
    bool const is_fortran = language == Language::fortran;
    char const* const flang = LLVM_VERSION_MAJOR < 20 ? "flang-new" : "flang";
    auto const path = std::filesystem::path(SURI_LLVM_TOOLS) / (is_fortran                ? flang
                                                                : language == Language::c ? "clang"
                                                                                          : "clang++");
    if (!std::filesystem::exists(path))
        throw Failure("there is no " + path.string() + "; on Debian and Ubuntu, the package " +
                      (is_fortran ? "flang-" : "clang-") + std::to_string(LLVM_VERSION_MAJOR) + " has it");
    return path;
}

Words fortran_libraries() {
    if (LLVM_VERSION_MAJOR > 20)
        return {"-lflang_rt.runtime"};
    return {"-L" SURI_LLVM_LIBRARIES, "-lFortranRuntime", "-lFortranDecimal"};
}

Outcome run_tool(Words const& command, std::filesystem::path const& folder, std::filesystem::path const& log) {
    Ending const ending = Process(command, {.folder = folder, .log = log}).wait();
    check_interruption();
    // The first complaints name the cause.
    constexpr std::size_t most_lines = 40;
    Words const lines = lines_of(log);
    std::string text = llvm::join(llvm::ArrayRef(lines).take_front(most_lines), "\n");
    if (lines.size() > most_lines)
        text += "\n(and " + std::to_string(lines.size() - most_lines) + " more lines)";
    return {ending.is_success(), text};
}

} // namespace suri_simd
