// Compiles and loads a stage's text, and fills in the kernel's argument for each run.
#include "build.hpp"

#include <suri/grid/storage.hpp>

#include <algorithm>
#include <cstring>

namespace suri::detail::jit {
namespace {

std::vector<std::string> kernel_names(Source const& source) {
    std::vector<std::string> names(source.kernels.size());
    for (std::size_t number = 0; number < names.size(); ++number)
        names[number] = kernel_name(number);
    return names;
}

Index spill_bytes(GpuImage const& image) {
    Index bytes = 0;
    for (auto const& kernel : image.kernels)
        bytes += kernel.spill_bytes;
    return bytes;
}

Vec<3> first_corner(Box<3> const& box, int dimensions) {
    // Warps start on aligned addresses.
    return {dimensions == 1 ? box.lo[0] : box.lo[0] & ~Index{31}, box.lo[1], box.lo[2]};
}

std::uint64_t value_of(KernelArgument const& member, StageState const& stage, Vec<3> const& shift) {
    using enum KernelArgument::Meaning;
    std::uint64_t bytes = 0;
    auto const put = [&](auto value) {
        std::memcpy(&bytes, static_cast<void const*>(&value), sizeof value);
        return bytes;
    };
    if (member.meaning == double_number)
        return put(member.number);
    if (member.meaning == float_number)
        return put(static_cast<float>(member.number));
    int const rate_slot = argument_at(stage, member.slot).rate_slot;
    auto const& argument = argument_at(stage, member.meaning == output && rate_slot >= 0 ? rate_slot : member.slot);
    if (member.meaning == scalar)
        return put(argument.scalar->data);
    auto const& field = *argument.field;
    int const buffer = member.meaning == output                               ? argument.target
                       : member.meaning == previous                           ? stage.substep.previous
                       : member.meaning == carry && stage.substep.has_carry() ? Substep::carry_buffer
                                                                              : 0;
    return put(field.data(buffer) +
               (spans_all(field.location) ? dot(shift, field.layout.pitches) * field.element_bytes : 0));
}

} // namespace

GpuBuild build_for_gpu(GraphAnalysis const& analysis, Pitches const& pitches, Options const& options,
                       GpuDescription const& gpu) {
    std::string const architecture(gpu.architecture);
    auto const build = [&](Sections const& sections) {
        GpuBuild made{write_for_gpu(analysis, sections, pitches, gpu, options.reads), {}};
        if (sizeof(CallHeader) + 8 * made.source.arguments.size() > launch_bytes)
            fail({"its fields and numbers take more than the 4096 bytes of a kernel's argument"});
        made.image = compile_for_gpu(made.source.text, architecture, kernel_names(made.source));
        return made;
    };
    if (options.split != suri::jit::Split::automatic)
        return build(split_for_gpu(analysis, options, gpu, gpu.thread_registers));

    // The search takes a good part of the compiler's time, so the cache keeps its result too.
    auto key =
        join({"split\n", gpu_compiler_identity(architecture), architecture, " ", static_cast<int>(options.reads)});
    for (Index const count :
         {gpu.processors, gpu.shared_bytes, gpu.registers, gpu.threads, gpu.blocks, gpu.thread_registers})
        key += join({" ", count});
    for (double const rate :
         {gpu.clock, gpu.memory_bandwidth, gpu.double_lanes, gpu.lanes, gpu.cache_rate, gpu.shared_rate})
        key += join({" ", rate});
    key += write_for_gpu(analysis, {unsplit(analysis)}, pitches, gpu, options.reads).text;
    auto const search = [&] {
        constexpr int tries = 4;
        Sections best;
        Index least = overflow;
        Index registers = gpu.thread_registers;
        for (int attempt = 0; attempt < tries && least > 0; ++attempt) {
            auto const sections = split_for_gpu(analysis, options, gpu, registers);
            auto const [source, image] = build(sections);
            if (spill_bytes(image) < least) {
                least = spill_bytes(image);
                best = sections;
            }
            for (std::size_t i = 0; i < sections.size(); ++i)
                if (image.kernels[i].spill_bytes > 0)
                    registers = lesser(registers, source.kernels[i].registers * 7 / 8);
        }
        return to_text(best);
    };
    return build(complete(analysis, from_text(cached(key, search))));
}

GpuDescription gpu_of(GridState const& grid, Options const& options) {
    return options.gpu.name.empty() ? nearest_description(grid.queue->heap().properties) : options.gpu;
}

Source write_source(GraphAnalysis const& analysis, Pitches const& pitches, CodegenOptions const& codegen) {
    if (!analysis.stage.grid->is_gpu())
        return write_for_cpu(analysis, split_for_cpu(analysis, codegen.options), pitches);
    auto const gpu = gpu_of(*analysis.stage.grid, codegen.options);
    return write_for_gpu(analysis, split_for_gpu(analysis, codegen.options, gpu, gpu.thread_registers), pitches, gpu,
                         codegen.options.reads);
}

Build::Build(GraphAnalysis const& analysis, Pitches const& pitches, CodegenOptions const& codegen)
    : launcher_(codegen.launcher) {
    auto const& grid = *analysis.stage.grid;
    if (launcher_.load != nullptr) {
        auto const architecture = launcher_.architecture(grid);
        auto gpu = gpu_of(grid, codegen.options);
        gpu.architecture = architecture;
        auto made = build_for_gpu(analysis, pitches, codegen.options, gpu);
        source_ = std::move(made.source);
        for (std::size_t i = 0; i < source_.kernels.size(); ++i)
            kernels_.push_back(launcher_.load(grid, made.image.bytes, kernel_name(i), source_.kernels[i].shared_bytes));
    } else {
        source_ = write_source(analysis, pitches, codegen);
        library_ = std::make_unique<HostLibrary>(source_.text, grid.is_gpu() ? HostLibrary::Use::simulation
                                                                             : HostLibrary::Use::production);
        for (auto const& name : kernel_names(source_))
            kernels_.push_back(library_->function(name));
    }
    source_.text = {};
    if (kernels_.empty()) {
        sweep_ = reinterpret_cast<void (*)(void const*)>(library_->function("sweep"));
        return;
    }

    auto const device = grid.queue->heap().properties;
    blocks_at_once_ = lesser(device.max_blocks[0], device.max_threads_per_axis / gpu_block_threads);
    if (source_.stored_values > 0) {
        // With so many, the last, partial wave of blocks matters little.
        constexpr Index blocks_per_processor = 16;
        auto const box = grid.own_points();
        Index const most = product(ceil_div(box.hi - first_corner(box, grid.dimensions), block_of(grid.dimensions)));
        blocks_at_once_ = greater(lesser(lesser(blocks_at_once_, most), blocks_per_processor * device.processors), 1);
        scratch_ = allocate_zeroed(
            grid, blocks_at_once_ * gpu_block_threads * source_.stored_values * (analysis.arithmetic.in_float ? 4 : 8),
            "the values that are stored by stage", analysis.stage.name);
    }
}

void Build::run(StageState const& stage, Box<3> const& box, Vec<3> const& shift) const {
    auto const& substep = stage.substep;
    std::vector<std::uint64_t> call(sizeof(CallHeader) / 8);
    call.reserve(call.size() + source_.arguments.size());
    for (auto const& member : source_.arguments)
        call.push_back(value_of(member, stage, shift));
    auto* const header =
        new (call.data()) CallHeader{.lo = box.lo,
                                     .hi = box.hi,
                                     .corner = first_corner(box, stage.grid->dimensions),
                                     .blocks = {},
                                     .first_block = 0,
                                     .scratch = scratch_ ? scratch_->data() : nullptr,
                                     .step = stage.grid->step,
                                     .update = static_cast<Index>(substep.update),
                                     .writes_carry = substep.writes_carry() ? 1 : 0,
                                     .alpha = substep.alpha,
                                     .beta = substep.beta,
                                     .dt = substep.dt,
                                     .dt_scalar = substep.dt_scalar ? substep.dt_scalar->data : nullptr};
    if (sweep_ != nullptr)
        sweep_(header);
    else
        launch(stage, *header);
}

void Build::launch(StageState const& stage, CallHeader& header) const {
    auto const threads = block_of(stage.grid->dimensions);
    auto const blocks = ceil_div(header.hi - header.corner, threads);
    if (product(blocks) > UINT32_MAX)
        fail({"stage \"", stage.name, "\" has more than 2^32 blocks on this rank; use more ranks"});
    header.blocks[0] = blocks[0];
    header.blocks[1] = blocks[1];
    for (; header.first_block < product(blocks); header.first_block += blocks_at_once_)
        for (std::size_t i = 0; i < kernels_.size(); ++i)
            launcher_.launch(*stage.grid, stage.name, kernels_[i],
                             {.blocks = {lesser(product(blocks) - header.first_block, blocks_at_once_), 1, 1},
                              .threads = threads,
                              .shared_bytes = source_.kernels[i].shared_bytes},
                             &header);
}

} // namespace suri::detail::jit
