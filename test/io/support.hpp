#pragma once

#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <suri/io.hpp>

#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <sstream>

#include <unistd.h>

namespace test {

namespace fs = std::filesystem;
namespace io = suri::io;

/// A folder that goes with all in it. Under MPI, all ranks share the root's.
class Scratch {
public:
    explicit Scratch(st::Ranks const& ranks = st::this_rank())
        : ranks_(ranks), folder_(fs::temp_directory_path() /
                                 ("suri-" + std::to_string(st::from_root(std::random_device()(), ranks)))) {
        fs::create_directories(folder_);
    }
    Scratch(Scratch const&) = delete;
    Scratch& operator=(Scratch const&) = delete;

    ~Scratch() {
        if (auto const& transport = suri::detail::state_of(ranks_); transport && std::uncaught_exceptions() == 0) {
            std::uint64_t arrived = 0;
            transport->combine(&arrived, 1, suri::detail::Transport::Merge::max);
        }
        std::error_code ignored;
        if (st::is_root(ranks_))
            fs::remove_all(folder_, ignored);
    }

    std::string operator/(std::string const& name) const { return folder_ / name; }
    auto files() const { return std::distance(fs::directory_iterator(folder_), fs::directory_iterator()); }

private:
    st::Ranks ranks_;
    fs::path folder_;
};

inline std::string bytes_of(std::string const& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

inline void write_file(std::string const& path, std::string const& bytes) {
    fs::remove(path); // some file systems sync a file that is truncated and written again
    std::ofstream(path, std::ios::binary) << bytes;
}

/// What `action` writes to standard error.
inline std::string warnings_of(std::function<void()> const& action) {
    struct Redirection {
        ~Redirection() {
            dup2(before, STDERR_FILENO);
            close(before);
            std::fclose(file);
        }
        std::FILE* file = std::tmpfile();
        int before = dup(STDERR_FILENO);
    } const redirection;
    dup2(fileno(redirection.file), STDERR_FILENO);
    action();
    std::string text(static_cast<std::size_t>(lseek(STDERR_FILENO, 0, SEEK_END)), '\0');
    REQUIRE(pread(STDERR_FILENO, text.data(), text.size(), 0) == std::ssize(text));
    return text;
}

/// The text after a few random changes, which favour characters that it has.
inline std::string mutated(std::string text, std::mt19937& random) {
    for (auto changes = 1 + random() % 3; changes > 0 && !text.empty(); --changes) {
        auto const at = random() % text.size();
        char const c = random() % 2 == 0 ? static_cast<char>(random()) : text[random() % text.size()];
        switch (random() % 5) {
        case 0:
            text.erase(at, 1 + random() % 4);
            break;
        case 1:
            text.insert(at, 1 + random() % 20, c);
            break;
        case 2:
            text.resize(random() % 4 == 0 ? at : text.size());
            break;
        default:
            text[at] = c;
        }
    }
    return text;
}

/// Each mutation must be taken, or be refused by the file's name, and both must happen.
inline void fuzz(std::string const& path, std::string const& sound, std::function<void()> const& use) {
    std::mt19937 random(1);
    int const rounds = thorough ? 3000 : 600;
    int taken = 0;
    for (int round = 0; round < rounds; ++round) {
        auto const text = mutated(sound, random);
        write_file(path, text);
        auto const error = error_of(use);
        taken += error == "(no error)" ? 1 : 0;
        CAPTURE(text, error);
        REQUIRE((error == "(no error)" || (error.find(path) != std::string::npos && bytes_of(path) == text)));
        REQUIRE(error.find('\n') == std::string::npos);
    }
    CHECK(taken > 0);
    CHECK(taken < rounds);
}

struct Spread {
    SURI_FN constexpr void operator()(auto T, auto dt) const { next(T) = T + dt * laplace(T); }
};

/// A state with a part of each kind, whose values are all zero until `fill`.
template <class Acc>
struct Sample {
    explicit Sample(st::Split const& split = {.ranks = st::this_rank()}, Index nx = 7)
        : grid(st::make_grid<Acc>(split, st::Axis{.cells = nx, .length = 3.5, .origin = -1},
                                  st::Axis{.cells = 5, .length = 5, .periodic = true},
                                  st::Axis{.cells = 4, .length = 2})) {}

    /// Every value is exact, so no compiler's choices change it.
    void fill() const {
        st::assign(T, [](double x, double y, double z) { return x + 16 * y + 256 * z; });
        st::assign(flux, [](double x, double y, double z) { return x * y - z; });
        st::assign(mask, [](double x, double y, double) { return x > 0 ? y + 0.5 : 0; });
        st::assign(height, [](double z) { return -4 * z; });
        st::assign(dt, 1.0 / 64);
        st::set_clock(grid, 2.5, 40);
    }

    auto step() const { return st::make_step(st::stage(Spread{}, T, dt), listen, st::tick(grid, dt)); }
    io::State state() const { return {T, flux, mask, height, dt, listen}; }

    auto values() const {
        return std::tuple(gather(T), gather(flux), gather(mask), gather(height), value(dt), traces(listen),
                          st::current_time(grid), st::step_number(grid));
    }

    st::Grid<Acc, 3> grid;
    st::Field<double, 3, Acc> T = st::make_field<double>(grid, "T", st::even());
    st::Field<float, 3, Acc, st::Location::face_x> flux =
        st::make_field<float>(grid, "a/b <&\"'>, ρ", st::face_x, st::dirichlet(9));
    st::Field<std::uint8_t, 3, Acc> mask = st::make_field<std::uint8_t>(grid, ".");
    decltype(st::make_field<std::int32_t>(grid, "", st::along_z)) height =
        st::make_field<std::int32_t>(grid, "", st::along_z);
    st::Scalar<Acc> dt = st::make_scalar(grid, "dt");
    st::Receivers<Acc> listen = st::receivers(T, {{0.25, 1.5, 0.75}, {1, 2, 1}});
};

using HostSample = Sample<suri::AccSerial>;

struct Gain {
    SURI_FN constexpr void operator()(auto u, auto amount) const { next(u) = u + amount; }
};

/// A field on ten cells of length 1, which counts the steps.
struct Line {
    auto step() const { return st::make_step(st::stage(Gain{}, u, 1)); }
    auto field(char const* name) const { return st::make_field<double>(grid, name, st::even()); }

    /// The value that another run's checkpoint or frame has in the first cell.
    static double value_in(std::string const& path) {
        Line const other;
        io::read_array(path, other.u, {.dataset = "fields/u"});
        return gather(other.u)[0];
    }

    st::Grid<suri::AccSerial, 1> grid = st::make_grid<suri::AccSerial>(st::Axis{.cells = 10, .length = 10});
    st::Field<double, 1, suri::AccSerial> u = st::make_field<double>(grid, "u", st::even());
};

/// A loop that shows no progress.
io::LoopResult quiet_loop(io::State const& state, auto const& step, io::LoopOptions options,
                          io::Output const& output = {}) {
    options.progress = false;
    return io::run_loop(state, step, options, output);
}

} // namespace test
