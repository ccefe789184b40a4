// Writes a stencil as a function of the numbers that it reads, for a fused kernel to call.
#include "../writer.hpp"
#include "source.hpp"

#include <algorithm>

namespace suri::detail::jit {
namespace {

class FunctionWriter final : ScalarWriter {
public:
    FunctionWriter(PassStage const& stage, GraphAnalysis const& of, Sections const& one, Pitches const& unused)
        : ScalarWriter(of, one, unused), reads_(stage.reads) {}

    StageSource run() {
        std::string parameters;
        for (int number = 0; auto const& one : reads_)
            parameters += join({", ", element_of(one.slot), " r", number++});
        for (int slot = 0; slot < std::ssize(analysis.stage.arguments); ++slot) {
            auto const& argument = argument_at(analysis.stage, slot);
            if (!argument.written)
                continue;
            auto const parameter = [&](char const* name) { return join({", ", element_of(slot), name, slot}); };
            parameters += parameter("& out");
            if (argument.evolves)
                parameters += parameter(" current") + parameter(" previous") + parameter("& carry");
        }
        line({"\nFN void compute(Arguments const& a, long long x, long long y, long long z", parameters, ") {"});
        ++depth;
        write_substep(sections[0]);
        write_nodes(sections[0], Nodes::all);
        --depth;
        line({"}"});

        StageSource source{finish("", gpu_prelude, table_text()).text, {}};
        for (auto const& [name, entry] : members)
            source.members.emplace(name, entry.argument);
        return source;
    }

private:
    std::string read(Node const& node) override {
        auto const found = std::ranges::find_if(
            reads_, [&](StencilRead const& one) { return one.slot == node.slot && one.offset == Vec<3>(node.offset); });
        return join({node.kind == Kind::integer ? "integer(r" : "real(r", Index{found - reads_.begin()}, ")"});
    }

    std::string stored(NodeId /*node*/) const override {
        fail({"a fused stage has one section, which stores nothing"});
    }

    void write(Output const& out, std::string const& value) override {
        int const slot = out.slot;
        line({"store(&out", slot, ", ",
              !out.is_rate ? value
                           : join({"advanced(a, real(current", slot, "), real(previous", slot, "), ", value,
                                   ", beta_dt, &carry", slot, ", &carry", slot, ")"}),
              ");"});
    }

    std::vector<StencilRead> const& reads_;
};

} // namespace

StageSource write_stage(PassStage const& stage) {
    GraphAnalysis const analysis(stage.graph, *stage.stage, stage.arithmetic);
    Sections const sections{unsplit(analysis)};
    Pitches const unused;
    return FunctionWriter(stage, analysis, sections, unused).run();
}

} // namespace suri::detail::jit
