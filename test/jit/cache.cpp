// The cache, and what happens without a compiler.
#include "support.hpp"

#include <support/child.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace test {
namespace {

namespace fs = std::filesystem;

struct Scale {
    SURI_FN constexpr void operator()(auto T, auto factor) const { next(T) = cached(factor * T)(1); }
};

/// A cache of its own, and a compiler that counts its calls.
class Workshop {
public:
    Workshop() { set_compiler("exec c++ \"$@\""); }
    Workshop(Workshop const&) = delete;
    Workshop& operator=(Workshop const&) = delete;
    ~Workshop() { fs::remove_all(folder); }

    void set_compiler(std::string const& command) const {
        std::ofstream(compiler) << "#!/bin/sh\nprintf . >> \"$0.calls\"\n" << command << '\n';
        fs::permissions(compiler, fs::perms::owner_all);
    }

    std::uintmax_t calls() const { return fs::exists(compiler + ".calls") ? fs::file_size(compiler + ".calls") : 0; }
    std::vector<fs::path> entries() const { return {fs::directory_iterator(cache), {}}; }

    std::string const folder = [] {
        auto name = (fs::temp_directory_path() / "suri test; $x-XXXXXX").string();
        return std::string(mkdtemp(name.data()));
    }();
    std::string const cache = folder + "/deep/cache";
    std::string const compiler = folder + "/c c";

private:
    Setting cache_{"SURI_JIT_CACHE", cache};
    Setting compiler_{"SURI_JIT_CXX", compiler};
};

/// The sum of eight ones, after a generated stage has scaled them.
template <class Acc = suri::AccSerial>
double scaled(auto factor) {
    auto const T = st::make_field<double>(st::make_grid<Acc>(st::Axis{.cells = 8, .periodic = true}), "T");
    st::assign(T, 1);
    st::run(jit::generate(st::stage(Scale{}, T, factor)));
    return st::sum(T);
}

void scale_in_processes(std::size_t count) {
    std::vector<pid_t> children(count);
    for (auto& child : children) {
        child = fork();
        if (child == 0)
            _exit(scaled(2.0) == 16 ? 0 : 1);
    }
    for (pid_t const child : children) {
        int status = -1;
        waitpid(child, &status, 0);
        CHECK(status == 0);
    }
}

} // namespace

TEST_CASE("code is compiled once for its content and its compiler", "[jit]") {
    Workshop const shop;
    CHECK(scaled(2.0) == 16);
    CHECK(scaled(3.0) == 24);
    CHECK(shop.calls() == 1);
    CHECK(scaled(jit::fixed(3)) == 24);
    CHECK(shop.calls() == 2);
    shop.set_compiler("exec c++ -g0 \"$@\"");
    CHECK(scaled(2.0) == 16);
    CHECK(shop.calls() == 3);

    CHECK(fs::status(shop.cache).permissions() == fs::perms::owner_all);
    REQUIRE(shop.entries().size() == 3);
    CHECK(fs::status(shop.entries()[0]).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("a damaged or misplaced entry is made again", "[jit]") {
    Workshop const shop;
    scaled(jit::fixed(5));
    auto const other = shop.folder + "/other";
    fs::rename(shop.entries().at(0), other);
    scaled(2.0);
    auto const entry = shop.entries().at(0);
    auto const size = fs::file_size(entry);
    std::function<void()> const harms[] = {
        [&] { fs::resize_file(entry, size - 100); }, [&] { fs::resize_file(entry, 0); },
        [&] { std::fstream(entry).seekp(static_cast<std::streamoff>(size - 2000)) << "harm"; },
        [&] { fs::copy_file(other, entry, fs::copy_options::overwrite_existing); },
        [&] { fs::permissions(entry, fs::perms::others_write, fs::perm_options::add); }};
    for (auto const& harm : harms) {
        auto const before = shop.calls();
        harm();
        CHECK(scaled(2.0) == 16);
        CHECK(scaled(2.0) == 16);
        CHECK(shop.calls() == before + 1);
    }
}

TEST_CASE("a folder that others can write is not used", "[jit]") {
    Workshop const shop;
    scaled(2.0);
    fs::permissions(shop.cache, fs::perms::all);
    check_message(in_child_process([] { std::fprintf(stderr, "sum %g", scaled(2.0)); }).output,
                  {"not cached in", "writable by nobody else", "sum 16"});
    CHECK(shop.calls() == 2);
}

TEST_CASE("of processes that start together, one compiles", "[jit]") {
    Workshop const shop;
    scale_in_processes(6);
    CHECK(shop.calls() == 1);
    CHECK(shop.entries().size() == 1);
}

TEST_CASE("if an entry cannot be written, a line says so, and processes do not take turns", "[jit]") {
    Workshop const shop;
    // While there is a meeting, each call but the first waits for the fourth, and leaves a mark if that never comes.
    shop.set_compiler(R"sh(calls() { wc -c < "$0.calls"; }
        if [ -e "$0.meeting" ]; then
            if mkdir "$0.first"; then sleep 2; else
                for try in $(seq 100); do [ "$(calls)" -ge 4 ] || sleep 0.1; done
                [ "$(calls)" -ge 4 ] || touch "$0.alone"
            fi
        fi
        exec c++ "$@")sh");
    scaled(2.0);
    auto const entry = shop.entries().at(0);
    fs::remove(entry);
    fs::create_directory(entry);
    check_message(in_child_process([] { std::fprintf(stderr, "sum %g", scaled(2.0)); }).output,
                  {"not cached in", "sum 16"});

    fs::rename(shop.compiler + ".calls", shop.compiler + ".meeting");
    scale_in_processes(4);
    CHECK(shop.calls() == 4);
    CHECK(!fs::exists(shop.compiler + ".alone"));
    CHECK(shop.entries().size() == 1);
}

TEST_CASE("without a compiler, a stage runs as it was compiled in, and says so once", "[jit]") {
    Workshop const shop;
    auto const output = [] {
        return in_child_process([] { std::fprintf(stderr, "sum %g", scaled(2.0) + scaled<suri::AccFibers>(3.0)); })
            .output;
    };
    shop.set_compiler(R"(printf '%s is out of order' "$*"; exit 1)");
    auto said = output();
    check_message(said, {"as they were compiled in", "out of order", "sum 40"});
    CHECK(std::ranges::count(said, '\n') == 1);
    CHECK(shop.entries().empty());

    fs::remove(shop.compiler);
    said = output();
    check_message(said, {"as they were compiled in", "SURI_JIT_CXX", "sum 40"});
    CHECK(std::ranges::count(said, '\n') == 1);

    auto const T = st::make_field<double>(st::make_grid<suri::AccSerial>(st::Axis{.cells = 8, .periodic = true}), "T");
    st::assign(T, 1);
    CHECK_ERROR(st::run(jit::stage(Scale{}, T, 2)), "\"Scale\" cannot be generated", "SURI_JIT_CXX");
    CHECK(st::sum(T) == 8);
    auto const step = st::make_step(jit::generate(st::stage(Scale{}, T, 2)));
    check_message(st::explanation(step), {"is to be generated"});
    st::run(step);
    check_message(st::explanation(step), {"runs as it was compiled in"});
}

} // namespace test
