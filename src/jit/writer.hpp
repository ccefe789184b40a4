// Turns ordered sections into text, which is the step before compilation.
#pragma once

#include "source.hpp"

#include <functional>
#include <map>

namespace suri::detail::jit {

/// Writes the statements of sections. `CpuWriter` and `GpuWriter` supply what differs between the two.
class Writer {
public:
    Writer(GraphAnalysis const& of, Sections const& its_sections, Pitches const& its_pitches);

protected:
    ~Writer() = default;

    virtual std::string read(Node const& node) = 0;
    virtual std::string stored(NodeId node) const = 0;
    virtual void write(Output const& output, std::string const& value) = 0;
    /// Returns the text of a finite literal.
    virtual std::string literal(Node const& node);

    void line(Pieces parts);

    /// Defines the section's loop invariants, or the nodes that differ from point to point, or all of them.
    enum class Nodes : std::uint8_t { invariant, varying, all };
    void write_nodes(Section const& section, Nodes which);

    /// Defines `beta_dt`, if the section has a rate.
    void write_substep(Section const& section);

    /// Returns the name of a member of the kernel's argument, and adds that member if it is new.
    std::string member(KernelArgument::Meaning meaning, int slot);

    /// Defines a variable `i<number>` for the point's offset in each layout that the section touches.
    void write_offsets(Section const& section);
    std::string offset_of(int slot, Vec<3, int> const& offset = {}) const;

    /// Returns the test of whether the point lies in the slot's region along the axes from `first_axis` on. The text is
    /// empty if the point always does.
    std::string in_region(int slot, int first_axis) const;

    char const* element_of(int slot) const;

    /// Returns the source, which has `definitions`, the preludes, `tables` and `body`, in that order.
    Source finish(std::string const& definitions, char const* prelude, std::string const& tables);

    GraphAnalysis const& analysis;
    Graph const& graph;
    Sections const& sections;
    Pitches const& pitches;
    Scratch scratch;
    std::string body;
    int depth = 0;

    struct Member {
        std::string type;
        KernelArgument argument;
    };
    std::map<std::string, Member> members;

private:
    std::string name(NodeId id);
    std::string formula(Node const& node);
    std::string leaf(Node const& node);
    int layout_of(int slot) const;
    std::string library_text() const;
};

/// Writes for a GPU, whose threads each compute with plain numbers.
class ScalarWriter : public Writer {
public:
    using Writer::Writer;

protected:
    ~ScalarWriter() = default;

    /// An instruction has room for the upper half of a double. Other numbers would take registers, so they go into a
    /// table in constant memory.
    std::string literal(Node const& node) override;
    std::string table_text() const;

private:
    std::vector<double> table_;
};

char const* name_of(ElementType type);

/// Returns an operation's text, with `operand(n)` in place of each `$n`.
std::string fill_in(char const* pattern, std::function<std::string(std::size_t)> const& operand);

/// Returns the functions `coordinate` and `advanced`.
std::string formulas_text();

/// Returns a floating-point literal that reads back as exactly this value.
std::string decimal(double value);

} // namespace suri::detail::jit
