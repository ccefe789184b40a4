// Writes the text of a coordinate and of the Runge-Kutta update, which follows the prelude. It comes from calling the
// very functions that compiled-in sweeps call, with numbers whose arithmetic writes a line of code.
#include "writer.hpp"

#include <suri/ir/expression.hpp>

namespace suri::detail::jit {
namespace {

class LineWriter final : public Emitter {
public:
    explicit LineWriter(char const* indent) : indent_(indent) {}

    NodeId apply(Opcode opcode, NodeId a, NodeId b, NodeId c) override {
        std::array const operands{a, b, c};
        return define(fill_in(info_of(opcode).text, [&](std::size_t nth) { return names_[operands[nth]]; })).node;
    }
    NodeId number(double value) override { return named(join({"lift(number(", decimal(value), "))"})).node; }

    Expression named(std::string const& name) {
        Expression const made{this, names_.next_id()};
        names_.push_back(name);
        return made;
    }
    Expression define(std::string const& value) {
        auto const name = join({"t", names_.count()});
        line({"auto const ", name, " = ", value, ";"});
        return named(name);
    }
    void line(Pieces parts) { text += indent_ + join(parts) + "\n"; }
    std::string name(Expression x) const { return names_[x.node]; }

    std::string text;

private:
    char const* indent_;
    NodeTable<std::string> names_;
};

struct TextRegisters {
    Expression constant(double value) const { return {lines, lines->number(value)}; }
    Expression carry() const { return lines->define("load(carry)"); }
    void set_carry(Expression x) const { lines->line({"store(new_carry, ", lines->name(x), ");"}); }
    Expression rounded(Expression x) const { return lines->define(join({"rounded<E>(", lines->name(x), ")"})); }

    LineWriter* lines;
};

std::string coordinate_text() {
    LineWriter lines("    ");
    auto const cells = wrap_once(lines.named("cells"), lines.named("period"), lines.named("0.0"));
    lines.line(
        {"return number(", lines.name(coordinate_of(cells, lines.named("spacing"), lines.named("origin"))), ");"});
    return join({"\n// `period` is zero unless the point may lie beyond the end of a periodic axis.\n",
                 "FN number coordinate(double cells, double period, double spacing, double origin) {\n", lines.text,
                 "}\n"});
}

std::string update_text() {
    std::string text = "\n// One substep of a Runge-Kutta scheme.\ntemplate <class A, class E>\n"
                       "FN real advanced(A const& a, real current, real previous, real rate, number beta_dt, "
                       "E const* carry, E* new_carry) {\n";
    for (int update = 0; update < update_count; ++update) {
        LineWriter lines("        ");
        auto const result = runge_kutta_update(static_cast<Update>(update), TextRegisters{&lines},
                                               lines.named("current"), lines.named("previous"), lines.named("rate"),
                                               lines.named("lift(number(a.alpha))"), lines.named("lift(beta_dt)"));
        lines.line({"return ", lines.name(result), ";"});
        text += join({update + 1 < update_count ? join({"    if (a.update == ", update, ") {\n"}) : "    {\n",
                      lines.text, "    }\n"});
    }
    return text + "}\n";
}

} // namespace

std::string formulas_text() {
    return coordinate_text() + update_text();
}

} // namespace suri::detail::jit
