// Stands in for NVRTC 12.9 on a machine with a driver. It finds every program in its own cache, and then prints no log,
// unless that cache is turned off.
#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace {

constexpr std::string_view cubin = "\177ELF";
std::string_view last_log;

int copy_out(std::string_view text, char* to) {
    text.copy(to, text.size());
    return 0;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): these are NVRTC's names
extern "C" {

int nvrtcVersion(int* major, int* minor) {
    *major = 12;
    *minor = 9;
    return 0;
}

int nvrtcCreateProgram(void** /*program*/, char const* /*text*/, char const* /*name*/, int /*headers*/,
                       char const* const* /*texts*/, char const* const* /*names*/) {
    return 0;
}

int nvrtcCompileProgram(void* /*program*/, int count, char const** options) {
    bool const compiles = std::count(options, options + count, std::string_view("--no-cache")) > 0 &&
                          std::getenv("NVRTC_IS_SILENT") == nullptr;
    last_log = compiles
                   ? "Function properties for piece_0\n 0 bytes stack frame, 0 bytes spill stores\nUsed 33 registers"
                   : "";
    return 0;
}

int nvrtcGetProgramLogSize(void* /*program*/, std::size_t* size) {
    *size = last_log.size();
    return 0;
}

int nvrtcGetCUBINSize(void* /*program*/, std::size_t* size) {
    *size = cubin.size();
    return 0;
}

int nvrtcGetProgramLog(void* /*program*/, char* to) {
    return copy_out(last_log, to);
}

int nvrtcGetCUBIN(void* /*program*/, char* to) {
    return copy_out(cubin, to);
}
}
// NOLINTEND(readability-identifier-naming)
