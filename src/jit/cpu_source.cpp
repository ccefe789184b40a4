// Writes the text for a CPU, after splitting and ordering. Each section is a loop over the packs of a stretch of a row,
// which is so short that the values stored between sections stay in cache.
#include "writer.hpp"

#include <algorithm>

namespace suri::detail::jit {
namespace {

constexpr int prefetch_bytes = 256;
constexpr int most_packs = 16;               // A stretch has at most so many packs.
constexpr int most_scratch_bytes = 96 << 10; // The stored values lie on a thread's stack.

class CpuWriter final : Writer {
public:
    using Writer::Writer;

    Source run() {
        for (std::size_t number = 0; number < sections.size(); ++number)
            write_section(number);
        write_sweep();
        return finish(definitions(), cpu_prelude, "");
    }

private:
    using enum KernelArgument::Meaning;

    int pack_bytes() const { return analysis.arithmetic.lanes * (analysis.arithmetic.in_float ? 4 : 8); }

    /// Returns macros for the instructions and the vector functions that compiled-in packs of this width use.
    std::string definitions() const {
        bool const in_float = analysis.arithmetic.in_float;
        auto text = join({"constexpr int lanes = ", analysis.arithmetic.lanes, ";\n"});
#if defined(__x86_64__)
        auto const type = join({in_float ? "ps" : "pd", pack_bytes() == 16 ? "" : join({8 * pack_bytes()})});
        bool const masked = pack_bytes() == 64;
        if (analysis.arithmetic.has_fma)
            text += join(
                {"#define GCC_FUSED __builtin_ia32_vfmadd", type, masked ? "_mask(a, b, c, -1, 4)\n" : "(a, b, c)\n"});
        text += join({"#define GCC_SQRT __builtin_ia32_sqrt", type, masked ? "_mask(a, a, -1, 4)\n" : "(a)\n"});
        char const* const instruction_set = masked ? "e" : pack_bytes() == 32 ? "d" : "b";
#elif defined(__aarch64__)
        text += join({"#define GCC_FUSED __builtin_aarch64_fma", in_float ? "v4sf" : "v2df",
                      "(a, b, c)\n#define GCC_SQRT __builtin_aarch64_sqrt", in_float ? "v4sf" : "v2df", "(a)\n"});
        char const* const instruction_set = "n";
#else
        char const* const instruction_set = "";
#endif
        return join({text, "#define VECTOR_PREFIX \"_ZGV", instruction_set, "N", analysis.arithmetic.lanes,
                     "\"\n#define VECTOR_SUFFIX \"", in_float ? "f" : "", "\"\n"});
    }

    std::string address(KernelArgument::Meaning meaning, int slot, Vec<3, int> const& offset = {}) {
        return join({member(meaning, slot), " + ", offset_of(slot, offset)});
    }

    std::string read(Node const& node) override {
        bool const is_integer = node.kind == Kind::integer;
        auto const from = address(input, node.slot, node.offset);
        if (pitches[node.slot][0] == 0)
            return join({is_integer ? "lift_integer(*(" : "lift(*(", from, "))"});
        return join({is_integer ? "load_integer(" : "load(", from, ")"});
    }

    std::string stored(NodeId node) const override { return join({"s[", scratch.place[node], "]"}); }

    /// A pack that is only partly written goes to a spare pack first, which keeps branches out of the arithmetic.
    void write(Output const& out, std::string const& value) override {
        int const slot = out.slot;
        auto const target = [&](KernelArgument::Meaning meaning) {
            return join({"full ? ", address(meaning, slot), meaning == carry ? " : spare_carry" : " : spare", slot});
        };
        if (!out.is_rate)
            return line({"store(", target(output), ", ", value, ");"});
        line({"store(", target(output), ", advanced(a, load(", address(input, slot), "), load(",
              address(previous, slot), "), ", value, ", beta_dt, ", address(carry, slot), ", ", target(carry), "));"});
    }

    void write_partial_stores(Section const& section) {
        line({"if (__builtin_expect(full, 1)) continue;"});
        for (int const number : section.outputs) {
            auto const& [slot, node, is_rate] = graph.outputs[number];
            auto const& region = argument_at(analysis.stage, slot).region;
            auto const row = in_region(slot, 1);
            auto const lanes =
                join({slot, ", greater(a.lo[0], ", region.lo[0], ") - x, lesser(a.hi[0], ", region.hi[0], ") - x);"});
            if (is_rate)
                line({"if (a.writes_carry", row.empty() ? "" : " && ", row, ") copy_lanes(", address(carry, slot),
                      ", spare_carry", lanes});
            line(
                {row.empty() ? "" : join({"if (", row, ") "}), "copy_lanes(", address(output, slot), ", spare", lanes});
        }
    }

    /// The processor's prefetcher cannot follow so many streams, so the first section that reads a field prefetches the
    /// row that it reads furthest ahead.
    void write_prefetches(Section const& section) {
        auto const prefetch = [&](std::string const& at) {
            line({"__builtin_prefetch((char const*)(", at, ") + ", prefetch_bytes, ");"});
        };
        for (NodeId const id : section.nodes) {
            auto const& node = graph[id];
            if (node.opcode != Opcode::read || !spans_all(argument_at(analysis.stage, node.slot).field->location) ||
                contains(prefetched_, node.slot))
                continue;
            prefetched_ |= SlotSet{1} << node.slot;
            prefetch(address(input, node.slot, leading_read(node.slot)));
        }
        for (int const number : section.outputs) {
            prefetch(address(output, graph.outputs[number].slot));
            if (graph.outputs[number].is_rate)
                prefetch(address(previous, graph.outputs[number].slot));
        }
    }

    Vec<3, int> leading_read(int slot) const {
        auto best = Vec<3, int>::all(INT32_MIN);
        for (NodeId const id : graph.nodes())
            if (auto const& node = graph[id]; node.opcode == Opcode::read && node.slot == slot &&
                                              std::pair(node.offset[2], node.offset[1]) > std::pair(best[2], best[1]))
                best = {0, node.offset[1], node.offset[2]};
        return best;
    }

    void write_section(std::size_t number) {
        auto const& section = sections[number];
        line({});
        line({"static __attribute__((", sections.size() > 1 ? "noinline" : "always_inline", ")) inline void ",
              kernel_name(number), "(Arguments const& a, Stretch const row, real* __restrict s) {"});
        ++depth;
        line({"long long const y = row.y, z = row.z;"});
        write_substep(section);
        write_nodes(section, Nodes::invariant);
        for (int const out : section.outputs) {
            auto const& [slot, node, is_rate] = graph.outputs[out];
            line({element_of(slot), " spare", slot, "[lanes]",
                  is_rate ? join({", spare_carry", slot, "[lanes];"}) : ";"});
        }
        line({"for (long long x = row.first; x < row.last; x += lanes, s += ", scratch.size, ") {"});
        ++depth;
        write_offsets(section);
        if (!section.outputs.empty())
            line({"bool const full = x >= row.first_full && x <= row.last_full;"});
        write_prefetches(section);
        write_nodes(section, Nodes::varying);
        if (!section.outputs.empty())
            write_partial_stores(section);
        for (int level = 0; level < 2; ++level) {
            --depth;
            line({"}"});
        }
    }

    void write_sweep() {
        auto const& [lo, hi] = analysis.stage.core;
        int const packs = greater(1, lesser(most_packs, most_scratch_bytes / greater(scratch.size * pack_bytes(), 1)));
        body = join({R"(
FN long long lesser(long long a, long long b) { return b < a ? b : a; }
FN long long greater(long long a, long long b) { return a < b ? b : a; }

// The packs that begin from first_full to last_full are written whole.
struct Stretch { long long first, last, first_full, last_full, y, z; };
)",
                     body});
        line({});
        line({"extern \"C\" void sweep(Arguments const& given) {"});
        line({"    Arguments const a = given;"});
        line({"    constexpr long long stretch = ", sections.size() > 1 ? join({packs, " * lanes;"}) : "1LL << 40;"});
        line({"    real scratch[", greater(packs * scratch.size, 1), "];"});
        line({"    for (long long z = a.lo[2]; z < a.hi[2]; ++z)"});
        line({"    for (long long y = a.lo[1]; y < a.hi[1]; ++y)"});
        line({"    for (long long x = a.lo[0] & -lanes; x < a.hi[0]; x += stretch) {"});
        depth = 2;
        line({"bool const in_core = y >= ", lo[1], " && y < ", hi[1], " && z >= ", lo[2], " && z < ", hi[2], ";"});
        line({"Stretch const row = {x, lesser(x + stretch, a.hi[0]), greater(a.lo[0], ", lo[0],
              "), in_core ? lesser(a.hi[0], ", hi[0], ") - lanes : x - 1, y, z};"});
        for (std::size_t number = 0; number < sections.size(); ++number)
            line({kernel_name(number), "(a, row, scratch);"});
        depth = 0;
        line({"    }\n}"});
    }

    SlotSet prefetched_ = 0;
};

} // namespace

Source write_for_cpu(GraphAnalysis const& analysis, Sections const& sections, Pitches const& pitches) {
    return CpuWriter(analysis, sections, pitches).run();
}

} // namespace suri::detail::jit
