// Finds and runs the host's C++ compiler on generated text, and loads the library that it makes.
#include "compilers.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace suri::detail::jit {
namespace {

std::string find_program(std::string const& name) {
    auto const runs = [](std::string const& path) {
        std::error_code missing;
        return access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path, missing);
    };
    if (name.find('/') != std::string::npos)
        return runs(name) ? name : "";
    char const* const folders = std::getenv("PATH");
    for (std::string_view rest = folders != nullptr ? folders : ""; !rest.empty();) {
        auto const folder = rest.substr(0, rest.find(':'));
        rest.remove_prefix(std::min(rest.size(), folder.size() + 1));
        if (auto const path = join({folder, "/", name}); folder.starts_with('/') && runs(path))
            return path;
    }
    return "";
}

std::string find_host_compiler() {
    if (char const* const given = std::getenv("SURI_JIT_CXX"); given != nullptr && *given != '\0') {
        auto const path = find_program(given);
        if (path.empty())
            fail({"SURI_JIT_CXX is \"", given, "\", which is no program; name g++ or clang++, without options"});
        return path;
    }
    for (char const* const name : {SURI_HOST_COMPILER, "g++", "clang++"})
        if (auto const path = find_program(name); !path.empty())
            return path;
    fail({"there is no C++ compiler; install g++ or clang++, or name one in SURI_JIT_CXX"});
}

/// The cache's key includes this, because machines with different processors may share a cache.
std::string const& processor_identity() {
    static std::string const identity = [] {
        std::string text;
        std::ifstream file("/proc/cpuinfo");
        for (std::string line; std::getline(file, line) && !line.empty();)
            for (char const* const key : {"model", "cpu family", "flags", "Features", "CPU part", "CPU implementer"})
                text += line.starts_with(key) ? line + '\n' : "";
        return text;
    }();
    return identity;
}

class TemporaryFolder {
public:
    TemporaryFolder() {
        char const* const parent = std::getenv("TMPDIR");
        path = join({parent != nullptr && *parent == '/' ? parent : "/tmp", "/suri-jit-XXXXXX"});
        if (mkdtemp(path.data()) == nullptr)
            fail({"the compiler has no folder like \"", path, "\": ", std::strerror(errno), "; set TMPDIR"});
    }

    TemporaryFolder(TemporaryFolder const&) = delete;
    TemporaryFolder& operator=(TemporaryFolder const&) = delete;

    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    std::string path;
};

/// Runs a program without a shell, and returns whether it has succeeded.
bool run_program(std::vector<std::string> command, std::string const& log) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (auto& part : command)
        arguments.push_back(part.data());
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int const error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        fail({"\"", command[0], "\" does not start: ", std::strerror(error)});
    int status = 0; // It stays zero in a program that ignores SIGCHLD.
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status == 0;
}

std::string read_file(std::string const& path) {
    return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)).read_all();
}

std::string compile_for_host(std::string const& text, char const* optimisation) {
#ifdef __x86_64__
    char const* const target = "-march=native";
#else
    char const* const target = "-mcpu=native";
#endif
    auto const compiler = find_host_compiler();
    std::vector<std::string> command{compiler,          "-std=c++17", optimisation, target,   "-ffp-contract=off",
                                     "-fno-math-errno", "-w",         "-fPIC",      "-shared"};
    auto key = identity_of_file(compiler) + processor_identity();
    for (auto const& part : command)
        key += part + '\n';
    return cached(key + text, [&] {
        TemporaryFolder const folder;
        auto const source = folder.path + "/stage.cpp";
        auto const library = folder.path + "/stage.so";
        auto const log = folder.path + "/log";
        if (!Descriptor(open(source.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR)).write_all(text))
            fail({"the compiler's input cannot be written: ", std::strerror(errno), "; set TMPDIR"});
        command.insert(command.end(), {source, "-o", library, "-lm"});
        auto bytes = run_program(command, log) ? read_file(library) : "";
        if (!bytes.starts_with("\177ELF"))
            fail({"\"", compiler, "\" has made no library: ", read_file(log).substr(0, 1000)});
        return bytes;
    });
}

} // namespace

std::string identity_of_file(std::string const& path) {
    std::error_code missing;
    auto const file = std::filesystem::canonical(path, missing).string();
    struct stat status{};
    stat(file.c_str(), &status);
    return join({file, " ", Index{status.st_size}, " ", Index{status.st_mtime}, "\n"});
}

// The library is loaded from memory, so the code that runs is the code that was checked, and no folder has to allow
// execution.
HostLibrary::HostLibrary(std::string const& text, Use use) : file_(memfd_create("suri-jit", MFD_CLOEXEC)) {
    if (!file_ || !file_.write_all(compile_for_host(text, use == Use::production ? "-O2" : "-Og")))
        fail({"generated code has no room in memory: ", std::strerror(errno)});
    handle_ = dlopen(path().c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ == nullptr)
        fail({"generated code does not load: ", dlerror()});
}

HostLibrary::~HostLibrary() {
    dlclose(handle_);
    // The loader knows a library by its path, so no other library may get this path while this one stays loaded.
    if (dlopen(path().c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr)
        file_.leave_open();
}

std::string HostLibrary::path() const {
    return join({"/proc/self/fd/", file_.number()});
}

void* HostLibrary::function(std::string const& name) const {
    void* const found = dlsym(handle_, name.c_str());
    if (found == nullptr)
        fail({"generated code lacks ", name});
    return found;
}

} // namespace suri::detail::jit
