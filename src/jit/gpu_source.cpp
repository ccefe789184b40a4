// Writes the text for a GPU, after splitting and ordering. Each section is a kernel with a thread for each point.
// Blocks are numbered through the box, x fastest, and a launch takes as many as the scratch memory has room for.
#include "writer.hpp"

#include <suri/kernel/bits.hpp>

#include <algorithm>

namespace suri::detail::jit {
namespace {

class GpuWriter final : ScalarWriter {
public:
    using ScalarWriter::ScalarWriter;

    Source run(GpuDescription const& gpu, suri::jit::Reads reads) {
        for (std::size_t number = 0; number < sections.size(); ++number) {
            plans_.push_back(plan_kernel(analysis, sections[number], gpu, reads));
            write_kernel(number);
        }
        auto source = finish(join({"constexpr int threads = ", gpu_block_threads, ";\n", gpu_platform}), gpu_prelude,
                             table_text());
        source.kernels = plans_;
        return source;
    }

private:
    using enum KernelArgument::Meaning;

    int dimensions() const { return analysis.stage.grid->dimensions; }

    bool is_overwritten(int slot) const {
        return std::ranges::any_of(analysis.stage.arguments, [&](Argument const& other) {
            return other.written && !other.evolves && other.target == 0 &&
                   other.field == argument_at(analysis.stage, slot).field;
        });
    }

    std::string from_memory(int slot, std::string const& offset) {
        return join({is_overwritten(slot) ? "*(" : "__ldg(", member(input, slot), " + ", offset, ")"});
    }

    std::string read(Node const& node) override {
        auto const& field = *std::ranges::find(plans_.back().fields, node.slot, &FieldRead::slot);
        auto const place = Vec<3>(node.offset) - field.offsets.lo;
        return join({node.kind == Kind::integer ? "integer(" : "real(",
                     field.path != FieldRead::Path::shared
                         ? from_memory(node.slot, offset_of(node.slot, node.offset))
                         : join({"tile", node.slot, "[tz + ", place[2], "][ty + ", place[1], "][tx + ", place[0], "]"}),
                     ")"});
    }

    std::string stored(NodeId node) const override { return join({"s[", scratch.place[node], " * threads]"}); }

    void write(Output const& out, std::string const& value) override {
        auto const at = [&](KernelArgument::Meaning meaning) {
            return join({member(meaning, out.slot), " + ", offset_of(out.slot)});
        };
        auto const region = in_region(out.slot, 0);
        auto const guard = region.empty() ? "" : join({"if (", region, ") "});
        if (!out.is_rate)
            return line({guard, "store(", at(output), ", ", value, ");"});
        line({guard, "store(", at(output), ", advanced(a, real(", from_memory(out.slot, offset_of(out.slot)),
              "), load(", at(previous), "), ", value, ", beta_dt, ", at(carry), ", ", at(carry), "));"});
    }

    /// Loads only what the points of the box read, since other addresses need not exist.
    void write_tile(FieldRead const& field) {
        auto const size = field.tile(dimensions());
        auto const& [lo, hi] = field.offsets;
        auto const rows = join({")[", size[1], "][", size[0], "]"});
        line({"auto const tile", field.slot, " = (", element_of(field.slot), "(*", rows, ")(tiles + ", field.start / 8,
              ");"});
        line({"for (int n = thread; n < ", product(size), "; n += threads) {"});
        line({"    int const i = n % ", size[0], ", j = n / ", size[0], " % ", size[1], ", k = n / ", size[0] * size[1],
              ";"});
        std::string inside;
        std::string offset;
        for (int axis = 0; axis < 3; ++axis) {
            auto const at = join({axis_name(axis), "0 + ", std::string(1, "ijk"[axis])});
            inside += join({axis == 0 ? "" : " && ", at, " >= a.lo[", axis, "] && ", at, " < a.hi[", axis, "] + ",
                            hi[axis] - lo[axis] - 1});
            offset += join({axis == 0 ? "(" : " + (", at, " + ", lo[axis], ") * ", pitches[field.slot][axis], "LL"});
        }
        line({"    if (", inside, ")"});
        line({"        tile", field.slot, "[k][j][i] = ", from_memory(field.slot, offset), ";"});
        line({"}"});
    }

    void write_kernel(std::size_t number) {
        auto const& section = sections[number];
        auto const& plan = plans_.back();
        auto const block = block_of(dimensions());
        line({"\nKERNEL(", kernel_name(number), ") {"});
        ++depth;
        line({"int const tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z, thread = tx + ", block[0], " * (ty + ",
              block[1], " * tz);"});
        line({"unsigned const block = unsigned(a.first_block) + blockIdx.x, row = block / unsigned(a.blocks[0]);"});
        line({"long long const x0 = a.corner[0] + block % unsigned(a.blocks[0]) * ", block[0], "LL, x = x0 + tx;"});
        line({"long long const y0 = a.corner[1] + row % unsigned(a.blocks[1]) * ", block[1], "LL, y = y0 + ty;"});
        line({"long long const z0 = a.corner[2] + row / unsigned(a.blocks[1]) * ", block[2], "LL, z = z0 + tz;"});
        if (plan.shared_bytes > 0) {
            line({"SHARED;"});
            for (auto const& field : plan.fields)
                if (field.path == FieldRead::Path::shared)
                    write_tile(field);
            line({"__syncthreads();"});
        }
        line({"if (x < a.lo[0] || x >= a.hi[0] || y >= a.hi[1] || z >= a.hi[2]) return;"});
        if (scratch.size > 0)
            line({"real* const s = a.scratch + (blockIdx.x * ", scratch.size, "LL * threads + thread);"});
        write_offsets(section);
        write_substep(section);
        write_nodes(section, Nodes::all);
        --depth;
        line({"}"});
    }

    std::vector<KernelPlan> plans_;
};

} // namespace

Source write_for_gpu(GraphAnalysis const& analysis, Sections const& sections, Pitches const& pitches,
                     GpuDescription const& gpu, suri::jit::Reads reads) {
    return GpuWriter(analysis, sections, pitches).run(gpu, reads);
}

} // namespace suri::detail::jit
