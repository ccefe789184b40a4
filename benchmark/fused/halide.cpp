// Against Halide, which gets the fastest of a family of schedules: overlapped columns of several steps, each step a
// window that slides along z. It fills no walls.
#include "../compare.hpp"
#include "cases.hpp"

#include <Halide.h>

namespace {

namespace st = suri::stencil;
using Halide::Expr;
using Halide::Func;

struct Schedule {
    int steps;
    int rows;
};

/// A pass of some steps from one set of arrays to another.
template <class T>
class Peer {
public:
    using Funcs = std::vector<Func>;
    /// Turns the fields into those of the next step.
    using Step = std::function<void(Funcs&)>;

    Peer(int n, std::size_t fields) : n_(n) {
        for (std::size_t field = 0; field < fields; ++field) {
            inputs_.emplace_back(Halide::type_of<T>(), 3);
            now_.push_back(make_array());
            next_.push_back(make_array());
        }
        reset();
    }

    Halide::Buffer<T> make_array() {
        int const side = n_ + 2 * rim;
        auto const& memory = memory_.emplace_back(long{side + 16} * side * side);
        halide_dimension_t const shape[] = {{-rim, side, 1}, {-rim, side, side + 16}, {-rim, side, (side + 16) * side}};
        return Halide::Buffer<T>(memory.data(), 3, shape);
    }

    static void ripple(Halide::Buffer<T>& array) {
        array.for_each_element(
            [&](int i, int j, int k) { array(i, j, k) = static_cast<T>(plain::ripple(i + 0.5, j + 0.5, k + 0.5)); });
    }

    void reset() {
        for (auto& array : now_)
            array.fill(0);
        ripple(now_[0]);
    }

    Func compile(Step const& step, Schedule const& schedule) const {
        int const lanes = Halide::get_host_target().natural_vector_size<T>();
        Funcs fields(inputs_.begin(), inputs_.end());
        Funcs stages;
        for (int i = 0; i < schedule.steps; ++i) {
            step(fields);
            stages.insert(stages.end(), fields.begin() + (i + 1 == schedule.steps ? 1 : 0), fields.end());
        }
        std::vector<Expr> results;
        for (auto const& field : fields)
            results.push_back(field(x, y, z));
        Func pass;
        Halide::Var const column;
        pass(x, y, z) = Halide::Tuple(results);
        pass.split(y, column, y, schedule.rows).reorder(x, y, z, column).parallel(column).vectorize(x, 2 * lanes);
        for (auto& stage : stages)
            stage.store_at(pass, column)
                .compute_at(pass, z)
                .vectorize(x, lanes, Halide::TailStrategy::RoundUp)
                .align_storage(x, lanes);
        pass.compile_jit(Halide::get_host_target().with_feature(Halide::Target::NoAsserts));
        return pass;
    }

    void run(Func pass, int passes) {
        for (int i = 0; i < passes; ++i) {
            std::vector<Halide::Buffer<>> outputs;
            for (std::size_t field = 0; field < now_.size(); ++field) {
                inputs_[field].set(now_[field]);
                outputs.emplace_back(Halide::Buffer<T>(next_[field].get()->cropped({{0, n_}, {0, n_}, {0, n_}})));
            }
            pass.realize(Halide::Realization(outputs),
                         Halide::get_host_target().with_feature(Halide::Target::NoAsserts));
            now_.swap(next_);
        }
    }

    void compare(benchmark::State& state, Step const& step, std::vector<Schedule> const& schedules, auto const& suris) {
        Func fastest;
        Schedule best{};
        double least = HUGE_VAL;
        for (auto const& schedule : schedules) {
            auto const pass = compile(step, schedule);
            for (int trial = 0; trial < 2; ++trial)
                if (double const time = bench::seconds([&] { run(pass, 8 / schedule.steps); }); time < least)
                    std::tie(least, fastest, best) = std::tuple(time, pass, schedule);
        }
        auto const ours = [&] { st::run(suris.second, bench::peer_steps); };
        auto const theirs = [&] { run(fastest, bench::peer_steps / best.steps); };
        reset();
        ours();
        theirs();
        state.counters["peer_steps"] = best.steps;
        state.counters["peer_rows"] = best.rows;
        if (bench::require(state, std::abs(now_[0](n_ / 2, n_ / 2, n_ / 2) - bench::middle_of(suris.first)) < 1e-5,
                           "the results differ"))
            bench::compare(state, bench::at_least(1.5), ours, theirs);
    }

    Halide::Var x, y, z;

private:
    static constexpr int rim = 32;

    int n_;
    std::vector<plain::Array<T>> memory_;
    std::vector<Halide::ImageParam> inputs_;
    std::vector<Halide::Buffer<T>> now_;
    std::vector<Halide::Buffer<T>> next_;
};

void halide_diffusion_512(benchmark::State& state) {
    Peer<double> peer(512, 1);
    auto const step = [x = peer.x, y = peer.y, z = peer.z](Peer<double>::Funcs& fields) {
        Func const T = std::exchange(fields[0], Func());
        fields[0](x, y, z) =
            Expr(1 - 6 * bench::rate) * T(x, y, z) +
            Expr(bench::rate) * ((T(x - 1, y, z) + T(x + 1, y, z)) + (T(x, y - 1, z) + T(x, y + 1, z)) +
                                 (T(x, y, z - 1) + T(x, y, z + 1)));
    };
    peer.compare(state, step,
                 {{1, 32}, {2, 32}, {2, 64}, {4, 16}, {4, 32}, {4, 64}, {4, 128}, {8, 32}, {8, 64}, {8, 128}},
                 bench::make_diffusion<double, suri::AccOpenMp>(512));
}

void halide_acoustic_384(benchmark::State& state) {
    Peer<float> peer(384, 4);
    auto c = peer.make_array();
    Peer<float>::ripple(c);
    Halide::Buffer<float> cell(512);
    Halide::Buffer<float> face(512);
    cell.set_min(-64);
    face.set_min(-64);
    for (int i = -64; i < 448; ++i) {
        cell(i) = static_cast<float>(bench::sponge(std::abs(i + 0.5)));
        face(i) = static_cast<float>((bench::sponge(std::abs(i - 0.5)) + bench::sponge(std::abs(i + 0.5))) / 2);
    }
    auto const step = [&, x = peer.x, y = peer.y, z = peer.z](Peer<float>::Funcs& fields) {
        // Half a cell below the point `shift` along the axis.
        auto const difference = [&](Func const& f, int axis, int shift) {
            auto const at = [&](int by) {
                return Expr(f(x + (axis == 0 ? by + shift : 0), y + (axis == 1 ? by + shift : 0),
                              z + (axis == 2 ? by + shift : 0)));
            };
            return 9.0F / 8 * (at(0) - at(-1)) - 1.0F / 24 * (at(1) - at(-2));
        };
        auto const old = std::exchange(fields, {Func(), Func(), Func(), Func()});
        float const dt = bench::acoustic_dt;
        fields[1](x, y, z) = face(x) * (cell(y) * cell(z)) * (old[1](x, y, z) - dt * difference(old[0], 0, 0));
        fields[2](x, y, z) = cell(x) * (face(y) * cell(z)) * (old[2](x, y, z) - dt * difference(old[0], 1, 0));
        fields[3](x, y, z) = cell(x) * (cell(y) * face(z)) * (old[3](x, y, z) - dt * difference(old[0], 2, 0));
        fields[0](x, y, z) = cell(x) * (cell(y) * cell(z)) *
                             (old[0](x, y, z) - dt * c(x, y, z) * c(x, y, z) *
                                                    (difference(fields[1], 0, 1) + difference(fields[2], 1, 1) +
                                                     difference(fields[3], 2, 1)));
    };
    peer.compare(state, step, {{1, 32}, {1, 96}, {2, 48}, {2, 96}, {2, 192}, {4, 96}, {4, 192}},
                 bench::make_acoustic<suri::AccOpenMp>(384));
}

SURI_COMPARISON(halide_diffusion_512, 7);
SURI_COMPARISON(halide_acoustic_384, 7);

} // namespace
