#include "prepare.hpp"

#include "../failure.hpp"
#include "../runtime/channel.hpp"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace suri_simd {
namespace {

/// Without a handler, LLVM ends the process at an error.
struct Diagnostics : llvm::DiagnosticHandler {
    bool handleDiagnostics(llvm::DiagnosticInfo const& info) override {
        if (info.getSeverity() == llvm::DS_Error) {
            llvm::raw_string_ostream stream(errors);
            llvm::DiagnosticPrinterRawOStream printer(stream);
            info.print(printer);
        }
        return true;
    }

    std::string errors;
};

bool is_needed(llvm::Module const& member, llvm::Module const& program) {
    return llvm::any_of(member.global_values(), [&](llvm::GlobalValue const& offered) {
        auto const* const known = program.getNamedValue(offered.getName());
        bool const is_missing = known != nullptr ? known->isDeclaration() : offered.getName() == "main";
        return is_missing && !offered.isDeclarationForLinker() && !offered.hasLocalLinkage();
    });
}

bool holds_only_reals(llvm::Type const* type) {
    return type->isStructTy() ? llvm::all_of(type->subtypes(), holds_only_reals) : type->isFPOrFPVectorTy();
}

void guide_inliner(llvm::Function& function, Places const& places) {
    if (function.getName().starts_with("_Fortran")) {
        // flang has generated this for an intrinsic such as `sum`. Without places of its own, it takes that of its
        // call.
        llvm::stripDebugInfo(function);
        function.addFnAttr(llvm::Attribute::AlwaysInline);
        return;
    }
    // The trace follows loops across calls, and a main program that had taken in all loops would be slow to compile.
    llvm::SmallVector<std::pair<llvm::BasicBlock const*, llvm::BasicBlock const*>> back_edges;
    llvm::FindFunctionBackedges(function, back_edges);
    bool const has_loop = llvm::any_of(
        back_edges, [&](auto const& edge) { return places.is_users(edge.first->getTerminator()->getDebugLoc()); });
    if (has_loop && !function.hasFnAttribute(llvm::Attribute::AlwaysInline))
        function.addFnAttr(llvm::Attribute::NoInline);
}

} // namespace

std::unique_ptr<llvm::Module> link_modules(llvm::LLVMContext& context, std::vector<Bitcode> const& inputs) {
    context.setDiagnosticHandler(std::make_unique<Diagnostics>());
    auto program = std::make_unique<llvm::Module>("program", context);
    llvm::Linker linker(*program);
    auto const link = [&](std::unique_ptr<llvm::Module> module) {
        if (linker.linkInModule(std::move(module)))
            throw Failure("the program does not link. " +
                          static_cast<Diagnostics const*>(context.getDiagHandlerPtr())->errors);
    };

    std::vector<std::unique_ptr<llvm::Module>> members;
    for (Bitcode const& input : inputs) {
        llvm::SMDiagnostic error;
        auto module = llvm::parseIRFile(input.file.string(), error, context);
        if (!module)
            throw Failure("cannot read what the compiler has written: " + error.getMessage().str());
        if (input.is_in_library)
            members.push_back(std::move(module));
        else
            link(std::move(module));
    }
    for (bool has_grown = true; std::exchange(has_grown, false);) {
        for (auto& member : members) {
            if (member && is_needed(*member, *program)) {
                link(std::move(member));
                has_grown = true;
            }
        }
    }
    return program;
}

void inline_calls(llvm::Module& module, Places const& places) {
    for (llvm::Function& function : module)
        if (!function.isDeclaration())
            guide_inliner(function, places);
    // Code that has not been simplified looks larger than it is.
    char const* const arguments[] = {"suri-simd", "-inline-threshold=600", "-inlinehint-threshold=1000"};
    llvm::cl::ParseCommandLineOptions(std::size(arguments), arguments);
    std::unique_ptr<LLVMOpaquePassBuilderOptions, void (*)(LLVMPassBuilderOptionsRef)> const options(
        LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
    char const* const passes = "function(lower-expect,sroa),always-inline,coro-early,"
                               "cgscc(inline,function(sroa,sroa),coro-split),coro-cleanup,elim-avail-extern,globaldce";
    if (auto* const error = LLVMRunPasses(llvm::wrap(&module), passes, nullptr, options.get()))
        throw Failure("LLVM failed: " + llvm::toString(llvm::unwrap(error)));
}

bool is_traced(llvm::Function const& function) {
    return !function.isDeclaration() && !function.hasFnAttribute(llvm::Attribute::Naked);
}

bool writes_results(llvm::CallBase const& call) {
    auto const* const callee = call.getCalledFunction();
    llvm::StringRef const names[] = {"sincos", "sincosf", "sincosl", "modf", "modff", "modfl"};
    return callee != nullptr && callee->isDeclaration() && call.arg_size() > 1 &&
           llvm::is_contained(names, callee->getName()) && call.getArgOperand(0)->getType()->isFloatingPointTy();
}

bool is_mathematical(llvm::CallBase const& call) {
    auto const* const callee = call.getCalledFunction();
    if (callee == nullptr || !callee->isDeclaration() || !llvm::isa<llvm::CallInst>(call))
        return false;
    auto const is_real = [](llvm::Use const& argument) { return holds_only_reals(argument->getType()); };
    auto const is_pointer = [](llvm::Use const& argument) { return argument->getType()->isPtrOrPtrVectorTy(); };
    return writes_results(call) || (holds_only_reals(call.getType()) && llvm::any_of(call.args(), is_real) &&
                                    llvm::none_of(call.args(), is_pointer));
}

bool transfers_control(llvm::Instruction const& instruction) {
    auto const* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || is_mathematical(*call))
        return false;
    return call->isTerminator() || !(llvm::isa<llvm::IntrinsicInst>(call) || call->isInlineAsm());
}

bool may_be_traced(llvm::Instruction const& instruction) {
    if (!transfers_control(instruction))
        return false;
    auto const* const callee = llvm::cast<llvm::CallBase>(instruction).getCalledFunction();
    return callee == nullptr || is_traced(*callee);
}

void split_blocks(llvm::Function& function) {
    for (llvm::BasicBlock& block : function)
        llvm::ConstantFoldTerminator(&block);
    llvm::removeUnreachableBlocks(function);
    for (llvm::BasicBlock& block : llvm::make_early_inc_range(function))
        llvm::MergeBlockIntoPredecessor(&block);

    std::vector<llvm::Instruction*> ends;
    std::size_t words = 0;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (instruction.mayReadOrWriteMemory())
            words += instruction.getNumOperands();
        if (transfers_control(instruction) || (words > longest_record / 2 && !instruction.isTerminator()))
            ends.push_back(&instruction);
        if (instruction.isTerminator() || (!ends.empty() && ends.back() == &instruction))
            words = 0;
    }
    for (llvm::Instruction* const end : ends) {
        // The block after a call receives its result, so no other block may lead there.
        if (auto* const call = llvm::dyn_cast<llvm::CallInst>(end); call != nullptr && call->isMustTailCall())
            call->setTailCall(false);
        if (auto* const invoke = llvm::dyn_cast<llvm::InvokeInst>(end))
            llvm::SplitBlockPredecessors(invoke->getNormalDest(), invoke->getParent(), "");
        else if (!end->isTerminator())
            llvm::SplitBlock(end->getParent(), end->getNextNode());
    }
}

} // namespace suri_simd
