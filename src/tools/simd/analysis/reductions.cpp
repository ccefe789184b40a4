#include "reductions.hpp"

#include <numeric>

namespace suri_simd {

Large<Node> find_reductions(Program const& program, Graph const& graph, Part part) {
    Large<Node> last(part.end - part.begin);
    std::iota(last.begin(), last.end(), part.begin);
    // An accumulator in memory has one address. Partial results at several addresses are a cumulative sum.
    Large<Address> accumulator(last.size());
    for (Node node = part.end; node-- > part.begin;) {
        Dependence const dependence = graph.dependences[node];
        if (dependence.is_join)
            continue;
        Instruction const& instruction = program.instructions[dependence.instruction];
        if (instruction.arithmetic == Arithmetic::function)
            continue;
        Address const home =
            graph.instances[node].result ? graph.instances[node].result : accumulator[node - part.begin];
        for (Node const operand : {dependence.a, instruction.commutes ? dependence.b : 0}) {
            if (operand < part.begin)
                continue;
            Dependence const earlier = graph.dependences[operand];
            Address const stored = graph.instances[operand].result;
            if (!earlier.is_join && earlier.uses == 1 && (!home || !stored || stored.location() == home.location()) &&
                program.instructions[earlier.instruction].arithmetic == instruction.arithmetic) {
                last[operand - part.begin] = last[node - part.begin];
                accumulator[operand - part.begin] = home;
            }
        }
    }
    return last;
}

} // namespace suri_simd
