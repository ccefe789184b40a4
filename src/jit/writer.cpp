// Writes the statements and declarations that the texts for CPUs and GPUs have in common.
#include "writer.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

namespace suri::detail::jit {
namespace {

constexpr char const* kind_names[] = {"real", "invariant", "truth", "integer"};

bool has_vector_form(Opcode opcode) {
#define SURI_ROW(name, arity, cost, on_x86, on_arm, ...)                                                               \
    (opcode == Opcode::name && libm::has_vector_form(on_x86, on_arm)) ||
    return SURI_MATH_FUNCTIONS(SURI_ROW) SURI_POW(SURI_ROW) false; // NOLINT(readability-simplify-boolean-expr)
#undef SURI_ROW
}

char const* conversion_of(Kind from, Kind to) {
    if (to == Kind::real)
        return from == Kind::integer ? "to_real($0)" : "lift(number($0))";
    return from == Kind::real ? "to_integer($0)" : "lift_integer(to_integer($0))";
}

} // namespace

std::string fill_in(char const* pattern, std::function<std::string(std::size_t)> const& operand) {
    std::string text;
    for (char const* next = pattern; *next != '\0'; ++next)
        if (*next == '$')
            text += operand(static_cast<std::size_t>(*++next - '0'));
        else
            text += *next;
    return text;
}

std::string decimal(double value) {
    char digits[32];
    std::string text(digits, std::to_chars(std::begin(digits), std::end(digits), value).ptr);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

Writer::Writer(GraphAnalysis const& of, Sections const& its_sections, Pitches const& its_pitches)
    : analysis(of), graph(of.graph), sections(its_sections), pitches(its_pitches), scratch(of, its_sections) {}

void Writer::line(Pieces parts) {
    body.append(4 * static_cast<std::size_t>(depth), ' ');
    body += join(parts);
    body += '\n';
}

std::string Writer::literal(Node const& node) {
    return decimal(node.value);
}

std::string Writer::name(NodeId id) {
    auto const& node = graph[id];
    if (!node.is_constant())
        return join({"v", static_cast<int>(id)});
    if (node.kind == Kind::integer)
        return node.bits == INT64_MIN ? "lift_integer(1ULL << 63)" : join({"lift_integer(", node.bits, "LL)"});
    char const* const lift = node.kind == Kind::real ? "lift(" : "invariant(";
    if (node.opcode == Opcode::literal && std::isfinite(node.value))
        return join({lift, literal(node), ")"});
    auto const parameter = join({"p", static_cast<int>(id)});
    members[parameter] = is_float(analysis.arithmetic, node.kind)
                             ? Member{"alignas(8) float", {KernelArgument::Meaning::float_number, 0, node.value}}
                             : Member{"double", {KernelArgument::Meaning::double_number, 0, node.value}};
    return join({lift, "a.", parameter, ")"});
}

std::string Writer::leaf(Node const& node) {
    if (node.opcode == Opcode::read)
        return read(node);
    if (node.opcode == Opcode::number)
        return join({"invariant(*", member(KernelArgument::Meaning::scalar, node.slot), ")"});
    if (node.opcode == Opcode::step_number)
        return "lift_integer(a.step)";
    bool const has_lanes = node.slot == 0 && analysis.arithmetic.lanes > 1;
    if (node.opcode == Opcode::index)
        return join({has_lanes ? "each_x(" : "lift_integer(", axis_name(node.slot), ")"});
    auto const& axis = analysis.stage.grid->geometry[node.slot];
    Index const offset = axis.period > 0 ? node.offset[0] % axis.period : node.offset[0];
    return join({has_lanes ? "coordinates(" : "lift(coordinate(", axis_name(node.slot), " + ",
                 decimal(cells_from_origin(offset, node.offset[1] != 0)), ", ", offset != 0 ? axis.period : Index{0},
                 ", ", decimal(axis.spacing), ", ", decimal(axis.origin), has_lanes ? ")" : "))"});
}

std::string Writer::formula(Node const& node) {
    if (node.is_leaf())
        return leaf(node);
    auto const from = graph[node.operands[0]].kind;
    auto const text =
        fill_in(node.opcode == Opcode::convert ? conversion_of(from, node.kind) : info_of(node.opcode).text,
                [&](std::size_t nth) { return name(node.operands[nth]); });
    return node.kind == Kind::condition && from == Kind::integer ? join({"test(", text, ")"}) : text;
}

void Writer::write_nodes(Section const& section, Nodes which) {
    auto const comes_last = [&](int output) {
        return analysis.in_place[output] != 0 || graph[graph.outputs[output].node].known != Known::at_each_point;
    };
    for (NodeId const id : section.nodes) {
        auto const& node = graph[id];
        if (which != Nodes::all && (which == Nodes::varying) != (node.known == Known::at_each_point))
            continue;
        line({kind_names[static_cast<int>(node.kind)], " const ", name(id), " = ",
              std::ranges::count(section.loads, id) > 0 ? stored(id) : formula(node), ";"});
        if (scratch.place[id] >= 0 && std::ranges::count(section.stores, id) > 0)
            line({stored(id), " = ", name(id), ";"});
        for (int const output : section.outputs)
            if (graph.outputs[output].node == id && !comes_last(output))
                write(graph.outputs[output], name(id));
    }
    for (int const output : section.outputs)
        if (which != Nodes::invariant && comes_last(output))
            write(graph.outputs[output], name(graph.outputs[output].node));
}

void Writer::write_substep(Section const& section) {
    if (std::ranges::any_of(section.outputs, [&](int output) { return graph.outputs[output].is_rate; }))
        line({"number const beta_dt = number(a.beta * (a.dt_scalar ? *a.dt_scalar : a.dt));"});
}

char const* name_of(ElementType type) {
    constexpr char const* names[] = {"double", "float", "int", "unsigned char"};
    return names[static_cast<int>(type)];
}

char const* Writer::element_of(int slot) const {
    return name_of(argument_at(analysis.stage, slot).field->type);
}

std::string Writer::member(KernelArgument::Meaning meaning, int slot) {
    using enum KernelArgument::Meaning;
    constexpr char const* names[] = {"in", "out", "previous", "carry", "scalar"};
    auto const its_name = join({names[static_cast<int>(meaning)], slot});
    members[its_name] = {join({meaning == scalar ? "double" : element_of(slot),
                               meaning == output || meaning == carry ? "*" : " const*"}),
                         {meaning, slot}};
    return join({"a.", its_name});
}

int Writer::layout_of(int slot) const {
    return static_cast<int>(std::ranges::find(pitches, pitches[slot]) - pitches.begin());
}

void Writer::write_offsets(Section const& section) {
    std::set<int> layouts;
    for (NodeId const id : section.nodes)
        if (graph[id].opcode == Opcode::read)
            layouts.insert(layout_of(graph[id].slot));
    for (int const output : section.outputs)
        layouts.insert(layout_of(graph.outputs[output].slot));
    for (int const layout : layouts)
        line({"long long const i", layout, " = ", pitches[layout][0] != 0 ? "x" : "0", " + y * ", pitches[layout][1],
              "LL + z * ", pitches[layout][2], "LL;"});
}

std::string Writer::offset_of(int slot, Vec<3, int> const& offset) const {
    auto text = join({"i", layout_of(slot)});
    for (int axis = 0; axis < 3; ++axis)
        if (offset[axis] != 0)
            text += join({offset[axis] < 0 ? " - " : " + ", std::abs(offset[axis]),
                          axis == 0 ? "" : join({" * ", pitches[slot][axis], "LL"})});
    return text;
}

std::string Writer::in_region(int slot, int first_axis) const {
    auto const& region = argument_at(analysis.stage, slot).region;
    std::string text;
    for (int axis = first_axis; axis < 3; ++axis) {
        if (region.lo[axis] > analysis.stage.box.lo[axis])
            text += join({text.empty() ? "" : " && ", axis_name(axis), " >= ", region.lo[axis]});
        if (region.hi[axis] < analysis.stage.box.hi[axis])
            text += join({text.empty() ? "" : " && ", axis_name(axis), " < ", region.hi[axis]});
    }
    return text;
}

/// Declares the functions of the C library that the graph calls, with the macros of the prelude.
std::string Writer::library_text() const {
    std::set<Opcode> called;
    for (auto const& section : sections)
        for (NodeId const id : section.nodes)
            if (info_of(graph[id].opcode).group == OperationClass::library)
                called.insert(graph[id].opcode);
    std::string text;
    for (auto const opcode : called) {
        auto const info = info_of(opcode);
        text += join({info.cost == cost::simple ? "INSTRUCTION("
                      : has_vector_form(opcode) ? "VECTOR_ROUTINE("
                                                : "ROUTINE(",
                      info.name, ", ", info.arity, ")\n"});
    }
    return text;
}

Source Writer::finish(std::string const& definitions, char const* prelude, std::string const& tables) {
    auto const& arithmetic = analysis.arithmetic;
    Source source{.stored_values = scratch.size};
    source.text = join({"// Generated by Suri. Fields are numbered as the stage's arguments.\n",
                        "// Compile it as C++17, with no contraction unless for CUDA.\ntypedef ",
                        arithmetic.in_float ? "float" : "double", " number;\ntypedef ",
                        arithmetic.invariant_in_float ? "float" : "double",
                        " invariant;\nconstexpr bool has_fma = ", arithmetic.has_fma ? "true" : "false", ";\n",
                        definitions, prelude, library_text(), formulas_text(), common_prelude});
    for (auto const& [its_name, entry] : members) {
        source.arguments.push_back(entry.argument);
        source.text += join({"    ", entry.type, " ", its_name, ";\n"});
    }
    source.text += join({"};\n", tables, body});
    for (auto const& section : sections)
        source.operations.push_back(section.operations);
    return source;
}

std::string ScalarWriter::literal(Node const& node) {
    if (analysis.arithmetic.in_float || (node.bits & 0xffff'ffff) == 0)
        return decimal(node.value);
    if (std::ranges::count(table_, node.value) == 0)
        table_.push_back(node.value);
    return join({"table[", Index{std::ranges::find(table_, node.value) - table_.begin()}, "]"});
}

std::string ScalarWriter::table_text() const {
    std::string rows;
    for (double const value : table_)
        rows += join({"    ", decimal(value), ",\n"});
    return rows.empty() ? "" : join({"\n__constant__ double table[] = {\n", rows, "};\n"});
}

} // namespace suri::detail::jit
