// What is reported of a loop and of a function.
#pragma once

#include "../analysis/evidence.hpp"

namespace suri_simd {

/// An instruction, with what the run has shown of it.
struct Operation {
    Instruction const* instruction;
    double count = 0;
    Evidence evidence;
    bool is_vectorised = false;
};

struct Advice {
    std::string kind;
    std::string text;
    std::string page; ///< of the manual
};

struct Finding {
    std::string function;
    Loop const* loop;
    bool is_called = false; ///< whether the function has the operations outside its loops, and `loop` calls it
    std::vector<Operation> operations{};
    std::vector<Operation> in_libraries{};
    double count = 0;
    Shares shares{};
    Vectorised vectorised = Vectorised::no;
    std::vector<Advice> advice{};
    double saving = 0; ///< as a share of the time of all floating-point operations
};

struct Function {
    std::string name;
    double count = 0;
    Shares shares{};
    double saving = 0;
};

struct Report {
    std::vector<Finding> findings{}; ///< the largest saving first
    std::vector<Function> functions{};
    double count = 0;
    double analysed = 0;
    double unseen = 0; ///< operations of instructions that no sample has caught
    std::vector<std::string> notes;
};

/// Gives the path from the current folder, if the file is below that.
std::string short_path(std::string const& file);

/// Leaves out the template arguments of a long name.
std::string short_name(std::string const& function);

/// Gives, for example, "a.cpp:12".
std::string line_of(Place const& place);

} // namespace suri_simd
