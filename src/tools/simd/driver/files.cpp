#include "files.hpp"

#include "../failure.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <fstream>

namespace suri_simd {

std::string text_of(std::filesystem::path const& file) {
    auto const buffer = llvm::MemoryBuffer::getFile(file.string());
    if (!buffer)
        throw Failure("cannot read " + file.string() + ": " + buffer.getError().message());
    return (*buffer)->getBuffer().str();
}

Words lines_of(std::filesystem::path const& file) {
    std::string const text = text_of(file);
    llvm::SmallVector<llvm::StringRef> lines;
    llvm::StringRef(text).split(lines, '\n', -1, false);
    return Words(lines.begin(), lines.end());
}

void write_text(std::filesystem::path const& file, std::string_view text) {
    if (!(std::ofstream(file) << text << std::flush))
        throw Failure("cannot write " + file.string());
}

Scratch::Scratch() {
    llvm::SmallString<128> path;
    if (std::error_code const error = llvm::sys::fs::createUniqueDirectory("suri-simd", path))
        throw Failure("cannot make a temporary folder; check TMPDIR: " + error.message());
    folder_ = std::filesystem::absolute(path.c_str());
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

} // namespace suri_simd
