#include "writer.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

namespace suri::detail::jit {
namespace {

constexpr char const* kind_names[] = {"real", "invariant", "truth", "integer"};

bool has_vector_form(Opcode code) {
#define SURI_ROW(name, arity, cost, on_x86, on_arm, ...)                                                               \
    (code == Opcode::name && libm::has_vector_form(on_x86, on_arm)) ||
    return SURI_MATH_FUNCTIONS(SURI_ROW) SURI_POW(SURI_ROW) false;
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

Writer::Writer(Problem const& of, Sections const& its_sections, Pitches const& its_pitches)
    : problem(of), graph(of.graph), sections(its_sections), pitches(its_pitches), scratch(of, its_sections) {}

void Writer::line(Pieces parts) {
    body.append(4 * static_cast<std::size_t>(depth), ' ');
    body += join(parts);
    body += '\n';
}

std::string Writer::literal(Node const& node) {
    return decimal(node.value);
}

std::string Writer::name(int number) {
    auto const& node = graph[number];
    if (!node.is_constant())
        return join({"v", number});
    if (node.kind == Kind::integer)
        return node.bits == INT64_MIN ? "lift_integer(1ULL << 63)" : join({"lift_integer(", node.bits, "LL)"});
    std::string text;
    if (node.code == Opcode::literal && std::isfinite(node.value)) {
        text = literal(node);
    } else {
        bool const is_float = problem.words(number) == 1;
        auto const parameter = join({"p", number});
        words_[parameter] = {is_float ? KernelArgument::Meaning::float_number : KernelArgument::Meaning::double_number,
                             0, node.value};
        types_[parameter] = is_float ? "alignas(8) float" : "double";
        text = join({"a.", parameter});
    }
    return join({node.kind == Kind::real ? "lift(" : "invariant(", text, ")"});
}

std::string Writer::leaf(Node const& node) {
    if (node.code == Opcode::read)
        return read(node);
    if (node.code == Opcode::number)
        return join({"invariant(*", member(KernelArgument::Meaning::scalar, node.slot), ")"});
    if (node.code == Opcode::step_number)
        return "lift_integer(a.step)";
    bool const has_lanes = node.slot == 0 && problem.arithmetic.lanes > 1;
    if (node.code == Opcode::index)
        return join({has_lanes ? "each_x(" : "lift_integer(", axis_name(node.slot), ")"});
    auto const& axis = problem.stage.grid->geometry[node.slot];
    Index const offset = axis.period > 0 ? node.offset[0] % axis.period : node.offset[0];
    return join({has_lanes ? "coordinates(" : "lift(coordinate(", axis_name(node.slot), " + ",
                 decimal(cells_from_origin(offset, node.offset[1] != 0)), ", ", offset != 0 ? axis.period : Index{0},
                 ", ", decimal(axis.spacing), ", ", decimal(axis.origin), has_lanes ? ")" : "))"});
}

std::string Writer::formula(Node const& node) {
    if (node.inputs().empty())
        return leaf(node);
    auto const from = graph[node.operands[0]].kind;
    auto const text = fill_in(node.code == Opcode::convert ? conversion_of(from, node.kind) : info_of(node.code).text,
                              [&](std::size_t nth) { return name(node.operands[nth]); });
    return node.kind == Kind::condition && from == Kind::integer ? join({"test(", text, ")"}) : text;
}

void Writer::write_steps(Section const& section, Steps which) {
    is_loaded_ = Table<char>(graph.size());
    for (int const node : section.loads)
        is_loaded_[node] = 1;
    auto const comes_last = [&](int output) {
        return problem.in_place[output] != 0 || graph[graph.outputs[output].node].known != Known::at_each_point;
    };
    for (int const step : section.steps) {
        auto const& node = graph[step];
        if (which != Steps::all && (which == Steps::varying) != (node.known == Known::at_each_point))
            continue;
        line({kind_names[static_cast<int>(node.kind)], " const v", step, " = ",
              is_loaded_[step] != 0 ? stored(step) : formula(node), ";"});
        if (scratch.place[step] >= 0 && std::ranges::count(section.stores, step) > 0)
            line({stored(step), " = v", step, ";"});
        for (int const output : section.outputs)
            if (graph.outputs[output].node == step && !comes_last(output))
                write(graph.outputs[output], name(step));
    }
    for (int const output : section.outputs)
        if (which != Steps::invariant && comes_last(output))
            write(graph.outputs[output], name(graph.outputs[output].node));
}

void Writer::write_substep(Section const& section) {
    if (std::ranges::any_of(section.outputs, [&](int output) { return graph.outputs[output].is_rate; }))
        line({"number const beta_dt = number(a.beta * (a.dt_scalar ? *a.dt_scalar : a.dt));"});
}

char const* Writer::element_of(int slot) const {
    constexpr char const* names[] = {"double", "float", "int", "unsigned char"};
    return names[static_cast<int>(argument_at(problem.stage, slot).field->type)];
}

std::string Writer::member(KernelArgument::Meaning meaning, int slot) {
    using enum KernelArgument::Meaning;
    constexpr char const* names[] = {"in", "out", "previous", "carry", "scalar"};
    auto const word = join({names[static_cast<int>(meaning)], slot});
    if (words_.try_emplace(word, KernelArgument{meaning, slot}).second)
        types_[word] = join(
            {meaning == scalar ? "double" : element_of(slot), meaning == output || meaning == carry ? "*" : " const*"});
    return join({"a.", word});
}

int Writer::layout_of(int slot) const {
    return static_cast<int>(std::ranges::find(pitches, pitches[slot]) - pitches.begin());
}

void Writer::write_offsets(Section const& section, char const* x) {
    std::set<int> layouts;
    for (int const step : section.steps)
        if (graph[step].code == Opcode::read)
            layouts.insert(layout_of(graph[step].slot));
    for (int const output : section.outputs)
        layouts.insert(layout_of(graph.outputs[output].slot));
    for (int const layout : layouts)
        line({"long long const i", layout, " = ", pitches[layout][0] != 0 ? x : "0", " + y * ", pitches[layout][1],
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
    auto const& region = argument_at(problem.stage, slot).region;
    std::string text;
    for (int axis = first_axis; axis < 3; ++axis) {
        if (region.lo[axis] > problem.stage.box.lo[axis])
            text += join({text.empty() ? "" : " && ", axis_name(axis), " >= ", region.lo[axis]});
        if (region.hi[axis] < problem.stage.box.hi[axis])
            text += join({text.empty() ? "" : " && ", axis_name(axis), " < ", region.hi[axis]});
    }
    return text;
}

/// Declares the functions of the C library that the graph calls, with the macros of the prelude.
std::string Writer::library_text() const {
    std::set<Opcode> called;
    for (auto const& section : sections)
        for (int const step : section.steps)
            if (info_of(graph[step].code).group == OperationClass::library)
                called.insert(graph[step].code);
    std::string text;
    for (auto const code : called) {
        auto const info = info_of(code);
        text += join({info.cost == cost::simple ? "INSTRUCTION("
                      : has_vector_form(code)   ? "VECTOR_ROUTINE("
                                                : "ROUTINE(",
                      info.name, ", ", info.arity, ")\n"});
    }
    return text;
}

Source Writer::finish(std::string const& definitions, char const* prelude, std::string const& tables) {
    auto const& arithmetic = problem.arithmetic;
    Source source{.stored_values = scratch.size};
    source.text = join({"// Generated by Suri. Fields are numbered as the stage's arguments.\n",
                        "// Compile it as C++17, with no contraction unless for CUDA.\ntypedef ",
                        arithmetic.in_float ? "float" : "double", " number;\ntypedef ",
                        arithmetic.invariant_in_float ? "float" : "double",
                        " invariant;\nconstexpr bool has_fma = ", arithmetic.has_fma ? "true" : "false", ";\n",
                        definitions, prelude, library_text(), formulas_text(), common_prelude});
    for (auto const& [word_name, word] : words_) {
        source.words.push_back(word);
        source.text += join({"    ", types_[word_name], " ", word_name, ";\n"});
    }
    source.text += join({"};\n", tables, body});
    for (auto const& section : sections)
        source.operations.push_back(section.operations);
    return source;
}

} // namespace suri::detail::jit
