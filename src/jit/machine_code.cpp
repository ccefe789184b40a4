// Reads a GPU's machine code, just far enough to count its instructions and to find its barriers.
#include "compilers.hpp"

#include <elf.h>

#include <cstring>

namespace suri::detail::jit {
namespace {

constexpr int amd_machine = 224;

template <class T>
T read_at(std::string_view bytes, std::size_t offset) {
    if (offset > bytes.size() || sizeof(T) > bytes.size() - offset)
        fail({"the GPU's compiler has made a file that Suri cannot read"});
    T value;
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
}

/// Returns the contents of the section with this name, or nothing.
std::string_view section_named(std::string_view file, std::string const& name) {
    auto const header = read_at<Elf64_Ehdr>(file, 0);
    auto const section = [&](std::size_t number) {
        return read_at<Elf64_Shdr>(file, header.e_shoff + number * header.e_shentsize);
    };
    for (std::size_t number = 0; number < header.e_shnum; ++number)
        if (auto const found = section(number);
            file.substr(section(header.e_shstrndx).sh_offset + found.sh_name).starts_with(name + '\0'))
            return file.substr(found.sh_offset, found.sh_size);
    return {};
}

} // namespace

// NVIDIA's instructions take 16 bytes, and begin with an opcode of 12 bits. AMD's take 8 bytes if their top two bits
// are set, and otherwise 4; a literal that follows one is counted as an instruction. AMD's file must hold only this
// kernel.
std::vector<Index> instructions_after_barriers(GpuImage const& image, std::string const& kernel_name) {
    bool const is_amd = read_at<Elf64_Ehdr>(image.bytes, 0).e_machine == amd_machine;
    auto const code = section_named(image.bytes, is_amd ? ".text" : ".text." + kernel_name);
    std::vector<Index> counts;
    for (std::size_t offset = 0; offset + 4 <= code.size();) {
        auto const word = read_at<std::uint32_t>(code, offset);
        offset += !is_amd ? 16 : word >> 30U == 3 ? 8 : 4;
        if (!counts.empty())
            ++counts.back();
        if (is_amd ? word == 0xbf8a'0000 || word == 0xbfbd'0000 : (word & 0xfffU) == 0xb1d)
            counts.push_back(0);
    }
    return counts;
}

} // namespace suri::detail::jit
