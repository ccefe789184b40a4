#include "arithmetic.hpp"

#include "prepare.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace suri_simd {
namespace {

constexpr double cost_of_division = 8;
constexpr double cost_of_root = 12;
constexpr double cost_of_function = 40;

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

std::vector<Instruction> arithmetic_of_call(llvm::CallBase const& call, Instruction kind) {
    llvm::StringRef name = call.getCalledFunction()->getName();
    bool const is_intrinsic = name.consume_front("llvm.");
    name = name.split('.').first;
    if (name == "fma" || name == "fmuladd" || name == "fmaf") {
        Instruction product = kind;
        product.arithmetic = Arithmetic::product;
        kind.arithmetic = Arithmetic::sum;
        return {product, kind};
    }
    if (name.starts_with("min") || name.starts_with("max") || name.starts_with("fmin") || name.starts_with("fmax")) {
        kind.arithmetic = Arithmetic::extremum;
    } else if (name.starts_with("sqrt")) {
        kind.cost = cost_of_root;
    } else {
        // The other intrinsics round, set signs or move lanes.
        static constexpr llvm::StringLiteral costly[] = {"exp", "log",  "pow",  "sin", "cos",
                                                         "tan", "asin", "acos", "atan"};
        if (is_intrinsic && llvm::none_of(costly, [&](llvm::StringRef start) { return name.starts_with(start); }))
            return {};
        kind.cost = cost_of_function;
    }
    return {kind};
}

} // namespace

std::vector<Instruction> arithmetic_of(llvm::Instruction const& instruction, llvm::LoopInfo const& loops) {
    if (instruction.getNumOperands() == 0)
        return {};
    Instruction kind;
    llvm::Type const* const type = instruction.getOperand(0)->getType();
    kind.bytes = type->isFPOrFPVectorTy() ? type->getScalarSizeInBits() / 8 : kind.bytes;
    switch (instruction.getOpcode()) {
    case llvm::Instruction::FAdd:
    case llvm::Instruction::FSub:
        kind.arithmetic = Arithmetic::sum;
        break;
    case llvm::Instruction::FMul:
        kind.arithmetic = Arithmetic::product;
        break;
    case llvm::Instruction::FDiv:
        kind.cost = has_exact_inverse(instruction.getOperand(1)) ? 1 : cost_of_division;
        break;
    case llvm::Instruction::FRem:
        kind.cost = cost_of_function;
        break;
    case llvm::Instruction::FCmp:
        kind.is_search = llvm::none_of(instruction.operands(), llvm::IsaPred<llvm::Constant>) &&
                         llvm::any_of(instruction.operands(), [&](llvm::Value const* operand) {
                             return is_running_extremum(operand, instruction, loops);
                         });
        if (!kind.is_search)
            return {};
        break;
    case llvm::Instruction::Call:
        if (auto const& call = llvm::cast<llvm::CallBase>(instruction); is_mathematical(call))
            return arithmetic_of_call(call, kind);
        return {};
    default:
        return {};
    }
    kind.commutes = instruction.getOpcode() != llvm::Instruction::FSub;
    return {kind};
}

} // namespace suri_simd
