#include "compiler.hpp"

#include "../failure.hpp"
#include "describe.hpp"
#include "prepare.hpp"
#include "probes.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/raw_ostream.h>

namespace suri_simd {

Program instrument(std::vector<Bitcode> const& inputs, std::vector<std::string> const& system_folders,
                   std::filesystem::path const& output) {
    llvm::LLVMContext context;
    auto const module = link_modules(context, inputs);
    Places const places(*module, system_folders);
    inline_calls(*module, places);

    Program program;
    std::vector<Sites> sites;
    for (llvm::Function& function : *module)
        if (is_traced(function))
            sites.push_back(describe(function, places, program));
    llvm::StripDebugInfo(*module);
    insert_probes(*module, program, sites);
    if (llvm::verifyModule(*module, &llvm::errs()))
        throw Failure("it could not instrument this program, which is a fault in suri-simd");

    std::error_code error;
    llvm::raw_fd_ostream stream(output.string(), error);
    if (!error) {
        llvm::WriteBitcodeToFile(*module, stream);
        stream.close();
        error = stream.error();
        stream.clear_error();
    }
    if (error)
        throw Failure("cannot write " + output.string() + ": " + error.message());
    return program;
}

} // namespace suri_simd
