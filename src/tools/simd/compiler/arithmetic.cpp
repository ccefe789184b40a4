#include "arithmetic.hpp"

#include "prepare.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace suri_simd {
namespace {

/// A compiler multiplies by the inverse of such a divisor.
bool has_exact_inverse(llvm::Value const* divisor) {
    auto const* const number = llvm::dyn_cast<llvm::Constant>(divisor);
    return number != nullptr && number->hasExactInverseFP();
}

bool only_chooses(llvm::User const* user) {
    return llvm::isa<llvm::PHINode, llvm::SelectInst>(user);
}

/// Whether `value`, a loop's variable, is only compared once and then either kept or replaced.
bool is_running_extremum(llvm::Value const* value, llvm::Instruction const& comparison, llvm::LoopInfo const& loops) {
    auto const* const variable = llvm::dyn_cast<llvm::PHINode>(value);
    if (variable == nullptr || !loops.isLoopHeader(variable->getParent()))
        return false;
    llvm::Loop const& loop = *loops.getLoopFor(variable->getParent());
    bool is_kept = false;
    for (llvm::User const* const user : variable->users()) {
        if (user == &comparison || !loop.contains(llvm::cast<llvm::Instruction>(user)))
            continue;
        if (!only_chooses(user))
            return false;
        is_kept = is_kept || llvm::is_contained(variable->incoming_values(), user);
    }
    return is_kept;
}

bool is_search(llvm::Instruction const& comparison, llvm::LoopInfo const& loops) {
    return llvm::none_of(comparison.operands(), llvm::IsaPred<llvm::Constant>) &&
           llvm::any_of(comparison.operands(), [&](llvm::Value const* operand) {
               // std::max_element keeps a pointer to the largest.
               auto const* const read = llvm::dyn_cast<llvm::LoadInst>(operand);
               return is_running_extremum(operand, comparison, loops) ||
                      (read != nullptr && is_running_extremum(read->getPointerOperand(), *read, loops));
           });
}

bool starts_with_any(llvm::StringRef name, std::initializer_list<llvm::StringRef> starts) {
    return llvm::any_of(starts, [&](llvm::StringRef start) { return name.starts_with(start); });
}

} // namespace

std::vector<Instruction> arithmetic_of(llvm::Instruction const& instruction, llvm::LoopInfo const& loops) {
    auto const* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr ? !is_mathematical(*call) : !llvm::isa<llvm::FCmpInst, llvm::BinaryOperator>(instruction))
        return {};
    llvm::StringRef name = call != nullptr ? call->getCalledFunction()->getName() : instruction.getOpcodeName();
    bool const is_built_in = call == nullptr || name.consume_front("llvm.");
    name.consume_front(
        "experimental.constrained."); // These are the operations of a program that sets traps or rounding.
    name = name.split('.').first;

    Instruction kind;
    llvm::Type const* const type = instruction.getOperand(0)->getType();
    kind.bytes = type->isFPOrFPVectorTy() ? type->getScalarSizeInBits() / 8 : kind.bytes;
    kind.may_reorder = llvm::isa<llvm::FPMathOperator>(instruction) && instruction.hasAllowReassoc();
    kind.commutes = name != "fsub";
    kind.is_search = name == "fcmp" && is_search(instruction, loops);
    if (name == "fma" || name == "fmuladd" || name == "fmaf") {
        Instruction product = kind;
        product.arithmetic = Arithmetic::product;
        kind.arithmetic = Arithmetic::sum;
        return {product, kind};
    }
    if (name == "fadd" || name == "fsub")
        kind.arithmetic = Arithmetic::sum;
    else if (name == "fmul")
        kind.arithmetic = Arithmetic::product;
    else if (kind.is_search || starts_with_any(name, {"min", "max", "fmin", "fmax"}))
        kind.arithmetic = Arithmetic::extremum;
    else if (name == "fdiv")
        kind.cost = has_exact_inverse(instruction.getOperand(1)) ? 1 : cost_of_division;
    else if (name.starts_with("sqrt"))
        kind.cost = cost_of_root;
    else if (name == "powi")
        kind.cost = cost_of_power;
    else if (!is_built_in ||
             starts_with_any(name, {"frem", "exp", "log", "pow", "sin", "cos", "tan", "asin", "acos", "atan"}))
        kind.cost = cost_of_function;
    else // The rest round, compare, set signs, move lanes or work on integers.
        return {};
    return {kind};
}

} // namespace suri_simd
