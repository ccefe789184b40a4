#pragma once

#include "source.hpp"

#include <functional>
#include <map>

namespace suri::detail::jit {

/// Writes the statements of pieces. What differs between CPUs and GPUs is left to the two that derive from it.
class Writer {
public:
    Writer(Problem const& of, Sections const& its_sections, Pitches const& its_pitches);

protected:
    ~Writer() = default;

    virtual std::string read(Node const& node) = 0;
    virtual std::string stored(int node) const = 0;
    virtual void write(Output const& output, std::string const& value) = 0;
    /// A number of the precision of `kind`.
    virtual std::string literal(Node const& node);

    void line(Pieces parts);

    /// The definitions of those steps that differ from point to point, or of the others, or of all.
    enum class Steps : std::uint8_t { invariant, varying, all };
    void write_steps(Section const& section, Steps which);

    /// Defines `beta_dt`, if the piece has a rate.
    void write_substep(Section const& section);

    /// The name of a member of the argument, which is added if it is new.
    std::string member(KernelArgument::Meaning meaning, int slot);

    /// The variable `i<number>` for the point's offset in each layout that the piece touches.
    void write_offsets(Section const& section, char const* x);
    std::string offset_of(int slot, Vec<3, int> const& offset = {}) const;

    /// Whether the point lies in the slot's region along the axes from `first_axis` on; empty if it always does.
    std::string in_region(int slot, int first_axis) const;

    char const* element_of(int slot) const;

    /// Puts the preludes before `body`. `definitions` come before them, and `tables` after.
    Source finish(std::string const& definitions, char const* prelude, std::string const& tables);

    Problem const& problem;
    Graph const& graph;
    Sections const& sections;
    Pitches const& pitches;
    Scratch scratch;
    std::string body;
    int depth = 0;

private:
    std::string name(int number);
    std::string formula(Node const& node);
    std::string leaf(Node const& node);
    int layout_of(int slot) const;
    std::string library_text() const;

    Table<char> is_loaded_;
    std::map<std::string, KernelArgument> words_;
    std::map<std::string, std::string> types_;
};

/// Returns an operation's text, with `operand(n)` in place of each `$n`.
std::string fill_in(char const* pattern, std::function<std::string(std::size_t)> const& operand);

/// Returns the functions `coordinate` and `advanced`.
std::string formulas_text();

/// With all its digits.
std::string decimal(double value);

} // namespace suri::detail::jit
