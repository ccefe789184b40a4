// Compiles generated text for a GPU. NVRTC and hipRTC have the same calls. They are loaded when they are first needed,
// so no program has to link them.
#include "compilers.hpp"

#include <suri/core/process_wide.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>

namespace suri::detail::jit {

struct SURI_PROCESS_WIDE CompilerTurns {
    std::mutex mutex;
};

namespace {

class RuntimeCompiler {
public:
    explicit RuntimeCompiler(std::string const& architecture) : is_amd(architecture.starts_with("gfx")) {
        char const* const variable = is_amd ? "SURI_JIT_HIPRTC" : "SURI_JIT_NVRTC";
        using Names = std::vector<std::string>;
        auto names = is_amd ? Names{SURI_HIP_FOLDER "/libhiprtc.so", SURI_HIP_FOLDER "/libamdhip64.so", "libhiprtc.so"}
                            : Names{SURI_CUDA_FOLDER "/libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"};
        if (char const* const given = std::getenv(variable); given != nullptr && *given != '\0')
            names = {given};
        for (auto const& name : names)
            if (library_ == nullptr)
                library_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (library_ == nullptr || symbol("Version") == nullptr)
            fail({"there is no ", is_amd ? "hipRTC" : "NVRTC", " as \"", names.back(),
                  "\"; name the file of its library in ", variable});
    }

    std::string identity() const {
        Dl_info where{};
        dladdr(symbol("Version"), &where);
        return identity_of_file(where.dli_fname);
    }

    /// From 12.9 on, NVRTC has a cache of its own, and prints no log of what it finds there.
    bool has_own_cache() const {
        int major = 0;
        int minor = 0;
        return !is_amd && call("Version", &major, &minor) == 0 && std::pair(major, minor) >= std::pair(12, 9);
    }

    /// Returns the log, a null character, and the machine code.
    std::string compile(std::string const& text, std::vector<std::string> const& options) const {
        // hipRTC 5 crashes if two threads compile at once.
        std::unique_lock lock(process_wide<CompilerTurns>().mutex, std::defer_lock);
        if (is_amd)
            lock.lock();
        void* program = nullptr;
        char const* const* const none = nullptr;
        if (call("CreateProgram", &program, text.c_str(), "stage.cu", 0, none, none) != 0)
            fail({"the GPU's compiler does not start"});
        auto const destroy = [this](void** made) { call("DestroyProgram", made); };
        std::unique_ptr<void*, decltype(destroy)> const owner(&program, destroy);
        std::vector<char const*> flags;
        flags.reserve(options.size());
        for (auto const& option : options)
            flags.push_back(option.c_str());
        int const status = call("CompileProgram", program, static_cast<int>(flags.size()), flags.data());
        auto log = fetch(program, "ProgramLog");
        log.resize(std::min(log.size(), log.find('\0')));
        auto const code = status == 0 ? fetch(program, is_amd ? "Code" : "CUBIN") : "";
        if (code.empty())
            fail({"the GPU's compiler has failed with status ", status, ": ", log.substr(0, 1000)});
        return log + '\0' + code;
    }

    bool is_amd;

private:
    void* symbol(std::string const& name) const {
        return dlsym(library_, join({is_amd ? "hiprtc" : "nvrtc", name}).c_str());
    }

    template <class... Args>
    int call(std::string const& name, Args... args) const {
        auto* const function = reinterpret_cast<int (*)(Args...)>(symbol(name));
        return function == nullptr ? -1 : function(args...);
    }

    std::string fetch(void* program, char const* what) const {
        std::size_t size = 0;
        call(join({"Get", what, "Size"}), program, &size);
        std::string bytes(size + 1, '\0');
        return size > 0 && call(join({"Get", what}), program, bytes.data()) == 0 ? bytes.substr(0, size) : "";
    }

    void* library_ = nullptr;
};

std::string_view after(std::string_view text, std::string const& mark) {
    auto const place = text.find(mark);
    if (place == std::string_view::npos)
        fail({"the GPU's compiler does not report \"", mark, "\""});
    return text.substr(place + mark.size());
}

/// The log reads "Function properties for piece_0\n 8 bytes stack frame, 4 bytes spill stores, ... Used 255 registers".
GpuImage::Kernel read_ptxas_log(std::string_view log, std::string const& name) {
    auto const rest = after(log, join({"Function properties for ", name, "\n"}));
    auto const number = [&](char const* mark) { return std::stol(std::string(after(rest, mark).substr(0, 16))); };
    return {number("Used "), number("stack frame, ")};
}

/// A code object's notes are MessagePack, with each kernel's keys in alphabetical order.
GpuImage::Kernel read_code_object(std::string_view code, std::string const& name) {
    auto const rest = after(after(code, "amdhsa.kernels"), join({name, ".kd"}));
    auto const number = [&](char const* key) {
        auto const bytes = after(rest, key);
        auto const byte = [&](std::size_t i) { return Index{static_cast<unsigned char>(bytes.at(i))}; };
        return byte(0) < 0x80 ? byte(0) : byte(0) == 0xcc ? byte(1) : 256 * byte(1) + byte(2);
    };
    return {number(".vgpr_count"), 4 * number(".vgpr_spill_count")};
}

} // namespace

std::string gpu_compiler_identity(std::string const& architecture) {
    return RuntimeCompiler(architecture).identity();
}

GpuImage compile_for_gpu(std::string const& text, std::string const& architecture,
                         std::vector<std::string> const& kernel_names) {
    RuntimeCompiler const compiler(architecture);
    std::vector<std::string> options{join({"--gpu-architecture=", architecture}), "-std=c++17"};
    if (compiler.is_amd)
        options.insert(options.end(), {"-O3", "-ffp-contract=off", "-w"});
    else
        options.insert(options.end(), {"--ptxas-options=-v", "-w"});
    if (compiler.has_own_cache())
        options.emplace_back("--no-cache");
    auto key = compiler.identity();
    for (auto const& option : options)
        key += option + '\n';

    auto const read = [&](std::string const& both) {
        auto const log = both.substr(0, both.find('\0'));
        GpuImage image{both.substr(log.size() + 1), {}};
        for (auto const& name : kernel_names)
            image.kernels.push_back(compiler.is_amd ? read_code_object(image.bytes, name) : read_ptxas_log(log, name));
        return image;
    };
    return read(cached(key + text, [&] {
        auto both = compiler.compile(text, options);
        read(both); // A result that cannot be read must not be kept.
        return both;
    }));
}

} // namespace suri::detail::jit
