// Drives the code generator for a stage, and falls back to the compiled-in code if that fails. To the planner, a
// generated stage is plain data like any other.
#include "build.hpp"

#include <suri/grid/storage.hpp>
#include <suri/jit/inspect.hpp>
#include <suri/ranks/collective.hpp>

#include <algorithm>
#include <list>
#include <mutex>

namespace suri::detail::jit {
namespace {

/// Returns the pitches that the stage's fields would have if it ran now.
Pitches planned_pitches(StageState const& stage) {
    auto const& grid = *stage.grid;
    Pitches pitches;
    for (auto const& argument : stage.arguments)
        pitches.push_back(!argument.field ? Vec<3>::all(-1)
                                          : spread_pitches(storage_for(*argument.field, max(grid.halo, stage.halo),
                                                                       wider(grid.ghost_widths, stage.ghost_widths))
                                                               .layout,
                                                           argument.field->location));
    return pitches;
}

Vec<3> present_pitches(Argument const& argument) {
    return argument.field ? spread_pitches(argument.field->layout, argument.field->location) : Vec<3>::all(-1);
}

class StageGenerator final : public Generator {
public:
    StageGenerator(Graph its_trace, StageState const& stage, CodegenOptions const& its_codegen)
        : traced(std::move(its_trace)), codegen(its_codegen),
          graph(specialise(traced, stage, codegen.arithmetic, codegen.options)), compiled_in(stage.code) {
        if (stage.generator)
            compiled_in = of(stage).compiled_in;
    }

    static StageGenerator& of(StageState const& stage) {
        if (!stage.generator)
            fail({"stage \"", stage.name, "\" is not a generated one; make it with jit::generate or jit::stage"});
        return static_cast<StageGenerator&>(*stage.generator);
    }

    /// If one rank has no code, all fall back, so that they round alike.
    void prepare(StageState const& stage) override {
        if (have_all_fallen_back_)
            return;
        auto const& ranks = stage.grid->ranks;
        int const rank = ranks ? ranks->rank : 0;
        int const count = ranks ? ranks->count : 1;
        auto failed = static_cast<std::uint64_t>(build_for(stage) == nullptr ? count - rank : 0);
        if (ranks)
            ranks->combine(&failed, 1, Transport::Merge::max);
        if (failed == 0)
            return;
        have_all_fallen_back_ = true;
        std::lock_guard const lock(mutex_);
        if (int const first = count - static_cast<int>(failed); ranks)
            failure_ = join({"on rank ", first, ", ", text_from(*ranks, failure_, first)});
        if (rank == 0)
            warn_once("generated stages run as they were compiled in", failure_);
    }

    /// Says whether the generated code gives the same bits as the compiled-in form.
    bool is_exact() const { return !codegen.options.reassociate && !codegen.options.drop_zero_terms; }

    std::string describe(StageState const& stage) override {
        std::lock_guard const lock(mutex_);
        if (!failure_.empty())
            return join({"  runs as it was compiled in: ", failure_, "\n"});
        auto const source = builds_.empty()
                                ? write_source({graph, stage, codegen.arithmetic}, planned_pitches(stage), codegen)
                                : builds_.back().second.source();
        auto const count = std::ssize(source.operations);
        auto text =
            join({builds_.empty() ? "  is to be" : "  is", " generated as ", Index{count},
                  source.kernels.empty() ? " loop" : " kernel",
                  count == 1 ? "\n" : join({"s, with room for ", source.stored_values, " values between them\n"})});
        for (std::size_t i = 0; i < source.kernels.size(); ++i) {
            auto const& fields = source.kernels[i].fields;
            auto const through = [&](FieldRead::Path path) {
                return Index{std::ranges::count(fields, path, &FieldRead::path)};
            };
            text += join({"    ", source.operations[i], " instructions in about ", source.kernels[i].registers,
                          " registers; fields in registers: ", through(FieldRead::Path::registers), ", read-only: ",
                          through(FieldRead::Path::read_only), ", shared: ", through(FieldRead::Path::shared), "\n"});
        }
        return text;
    }

    /// Returns null if the stage has to run as it was compiled in.
    Build const* build_for(StageState const& stage) {
        std::lock_guard const lock(mutex_);
        if (!failure_.empty())
            return nullptr;
        for (auto const& [pitches, build] : builds_)
            if (std::ranges::equal(pitches, stage.arguments, {}, {}, present_pitches))
                return &build;
        Pitches pitches;
        std::ranges::transform(stage.arguments, std::back_inserter(pitches), present_pitches);
        try {
            return &builds_.emplace_back(pitches, Build({graph, stage, codegen.arithmetic}, pitches, codegen)).second;
        } catch (Error const& error) {
            if (compiled_in.sweep == nullptr && compiled_in.launch == nullptr)
                fail({"stage \"", stage.name, "\" cannot be generated, and has no compiled-in form: ", error.what()});
            failure_ = error.what();
        }
        return nullptr;
    }

    Graph traced;
    CodegenOptions codegen;
    Graph graph;
    StageCode compiled_in;

private:
    std::mutex mutex_;
    std::list<std::pair<Pitches, Build>> builds_;
    std::string failure_;
    bool have_all_fallen_back_ = false;
};

void sweep_generated(StageState const& stage, Box<3> const& box, SweepOptions const& options) {
    auto& generator = StageGenerator::of(stage);
    if (auto const* const build = generator.build_for(stage))
        build->run(stage, box, options.shift);
    else
        generator.compiled_in.sweep(stage, box, options);
}

/// Generated code computes a cached term where it is used.
void fill_cache_unless_generated(StageState const& stage, Box<3> const& box, SweepOptions const& options) {
    if (auto& generator = StageGenerator::of(stage); generator.build_for(stage) == nullptr)
        generator.compiled_in.fill_cache(stage, box, options);
}

void launch_generated(StageState const& stage, Box<3> const& box) {
    auto& generator = StageGenerator::of(stage);
    if (auto const* const build = generator.build_for(stage))
        build->run(stage, box, {});
    else
        generator.compiled_in.launch(stage, box);
}

Shared<StageGenerator> make_generator(StageState const& stage, Graph const& graph, CodegenOptions const& codegen) {
    if (codegen.options.gpu != GpuDescription{})
        check_description(codegen.options.gpu);
    Shared<StageGenerator> generator(std::in_place, graph, stage, codegen);
    if (generator->graph.outputs.empty())
        fail({"stage \"", stage.name, "\" writes nothing; assign to next(F) for a field F"});
    return generator;
}

StageCode generated_code(GridState const& grid, CodegenOptions const& codegen) {
    if (grid.is_gpu())
        return {.launch = &launch_generated};
    return {.sweep = &sweep_generated, .lanes = codegen.arithmetic.lanes};
}

Shared<StageState> with_generator(Shared<StageState> const& stage, Shared<StageGenerator> const& generator) {
    stage->generator = generator;
    stage->code.fusible = generator->codegen;
    stage->details = generator->is_exact() ? "" : "rounded as generated";
    return stage;
}

} // namespace

Shared<StageState> generate_stage(StageState const& compiled_in, CodegenOptions const& codegen) {
    return generate_stage(compiled_in, trace(codegen.trace), codegen);
}

Shared<StageState> generate_stage(StageState const& compiled_in, Graph const& graph, CodegenOptions const& codegen) {
    Shared<StageState> const stage(std::in_place, compiled_in);
    stage->code = generated_code(*stage->grid, codegen);
    if (compiled_in.code.fill_cache != nullptr)
        stage->code.fill_cache = &fill_cache_unless_generated;
    return with_generator(stage, make_generator(compiled_in, graph, codegen));
}

Shared<StageState> generate_stage(StageBuilder& builder, int stretched_axes, CodegenOptions const& codegen) {
    auto const graph = trace(codegen.trace);
    builder.add_metrics(stretched_axes, graph.metrics.data(), static_cast<int>(graph.metrics.size()),
                        codegen.arithmetic.in_float || needs_double_positions(builder.so_far()));
    auto const generator = make_generator(builder.so_far(), graph, codegen);
    std::vector<Read> reads;
    auto footprint = summarise(generator->graph, reads);
    for (NodeId const node : graph.nodes()) {
        if (graph[node].opcode == Opcode::inverse_spacing)
            footprint.derivative_axes |= 1U << graph[node].slot;
        if (graph[node].opcode == Opcode::position)
            footprint.position_axes |= 1U << graph[node].slot;
    }
    auto const stage = builder.finish(generated_code(*builder.so_far().grid, codegen), footprint, reads.data());
    stage->trace = codegen.trace;
    return with_generator(stage, generator);
}

void check_description(GpuDescription const& gpu) {
    if (gpu.name.empty())
        fail({"the description of a GPU needs a name; start from jit::gpu(\"H100\")"});
    bool const has_counts = gpu.processors > 0 && gpu.shared_bytes >= 0 && gpu.blocks > 0 &&
                            gpu.thread_registers >= 32 && gpu.threads >= gpu_block_threads &&
                            gpu.registers >= 64 * gpu_block_threads;
    bool const has_rates = gpu.clock > 0 && gpu.memory_bandwidth > 0 && gpu.double_lanes > 0 && gpu.lanes > 0 &&
                           gpu.cache_rate > 0 && gpu.shared_rate > 0;
    if (!has_counts || !has_rates)
        fail({"the description of the GPU \"", gpu.name, "\" needs positive rates, and room for a block of ",
              gpu_block_threads, " threads; start from jit::gpu(\"H100\")"});
}

Graph graph_of(StageState const& stage, Arithmetic const& arithmetic) {
    auto traced = stage.generator ? StageGenerator::of(stage).traced : trace(stage.code.fusible.trace);
    redirect_rates(traced, stage);
    return specialise(traced, stage, arithmetic,
                      stage.generator ? StageGenerator::of(stage).codegen.options : Options{});
}

std::string source_of(StageState const& stage) {
    auto const& generator = StageGenerator::of(stage);
    return write_source({generator.graph, stage, generator.codegen.arithmetic}, planned_pitches(stage),
                        generator.codegen)
        .text;
}

suri::jit::Report compile_for(StageState const& stage, GpuDescription const& gpu) {
    check_description(gpu);
    auto const& generator = StageGenerator::of(stage);
    auto arithmetic = generator.codegen.arithmetic;
    arithmetic.has_fma = true;
    arithmetic.lanes = 1;
    auto const graph = graph_of(stage, arithmetic);
    auto const [source, image] =
        build_for_gpu({graph, stage, arithmetic}, planned_pitches(stage), generator.codegen.options, gpu);

    suri::jit::Report report{.source = source.text, .kernels = {}, .stored_values = source.stored_values};
    for (std::size_t i = 0; i < source.kernels.size(); ++i) {
        auto const& plan = source.kernels[i];
        report.kernels.push_back({source.operations[i], plan.shared_bytes, lesser(plan.registers, gpu.thread_registers),
                                  image.kernels[i].registers, image.kernels[i].spill_bytes});
        report.spill_bytes += image.kernels[i].spill_bytes;
        report.predicted_seconds += plan.seconds;
    }
    return report;
}

} // namespace suri::detail::jit

suri::jit::Gpu suri::jit::gpu(std::string_view name) {
    auto const* const known = detail::description_named(name == "MI250X" ? "MI250" : name);
    if (known == nullptr)
        detail::fail({"there is no description of a GPU \"", name,
                      "\"; take A100, H100, H200 or MI250X, and change the members in which your GPU differs"});
    return *known;
}
