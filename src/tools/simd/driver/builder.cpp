#include "builder.hpp"

#include "../compiler/compiler.hpp"
#include "../failure.hpp"
#include "remarks.hpp"
#include "toolchain.hpp"

#include <sources.hpp>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Parallel.h>

#include <future>

namespace suri_simd {
namespace {

namespace fs = std::filesystem;

bool is_fortran(Source const& source) {
    return source.language == Language::fortran;
}

/// Returns the compiler's complaints, if it fails.
std::optional<std::string> emit_bitcode(Source const& source, fs::path const& output, Scratch const& scratch) {
    Words const flags = flags_for_llvm(source);
    Words command{llvm_compiler(source.language), "-c", "-emit-llvm", source.folder / source.file, "-o", output, "-w"};
    fs::path folder = source.folder;
    // The front end must optimise, or it marks every function as not to be inlined. LLVM's own passes must not run.
    if (is_fortran(source)) {
        // flang looks for modules in the current folder first, where the user's build may have another compiler's.
        folder = scratch / "modules";
        llvm::append_range(command, with_absolute_includes(flags, source.folder));
        llvm::append_range(command, Words{"-O2", "-g", "-mllvm", "-opt-bisect-limit=0"});
    } else {
        llvm::append_range(command, flags);
        llvm::append_range(command, Words{"-O2", "-gline-tables-only", "-Xclang", "-disable-llvm-passes"});
    }
    auto const outcome = run_tool(command, folder, output.string() + ".log");
    return outcome.has_succeeded ? std::nullopt : std::optional(outcome.text);
}

struct Job {
    Source source;
    fs::path output;
    std::optional<std::string> complaints;
};

bool lacks_module(Job const& job) {
    return job.complaints && job.complaints->find("Cannot read module") != std::string::npos;
}

[[noreturn]] void give_up(std::vector<Job> const& failed) {
    // A source that lacks a module is seldom the cause.
    auto const cause = std::find_if_not(failed.begin(), failed.end(), lacks_module);
    Job const& job = cause != failed.end() ? *cause : failed.front();
    throw Failure("cannot compile " + job.source.file.string() + ", so nothing was run. " +
                  (lacks_module(job) ? "Give the sources of all its modules, since flang reads only its own.\n"
                                     : "It must compile with LLVM's compiler, too.\n") +
                  job.complaints.value_or(""));
}

/// A Fortran source that lacks a module is tried again, once the others have been compiled.
std::vector<Bitcode> compile_sources(std::vector<Source> const& sources, Scratch const& scratch) {
    std::vector<Job> open;
    for (Source const& source : sources) {
        llvm_compiler(source.language); // A missing compiler is reported before any thread starts.
        open.push_back({source, scratch / (std::to_string(open.size()) + ".bc"), {}});
    }
    fs::create_directory(scratch / "modules");
    std::vector<Bitcode> bitcode;
    while (!open.empty()) {
        llvm::parallelForEach(open, [&](Job& job) {
            try {
                job.complaints = emit_bitcode(job.source, job.output, scratch);
            } catch (Failure const& failure) {
                job.complaints = failure.what();
            }
        });
        check_interruption();
        for (Job const& job : open)
            if (!job.complaints)
                bitcode.push_back({job.output, job.source.is_in_library});
        if (std::erase_if(open, [](Job const& job) { return !job.complaints; }) == 0 ||
            !llvm::any_of(open, lacks_module))
            break;
    }
    if (!open.empty())
        give_up(open);
    return bitcode;
}

Words system_folders_of(std::vector<Source> const& sources) {
    Words folders{"/usr/include/", "/include/c++/", "/lib/clang/"};
    for (Source const& source : sources)
        for (std::size_t flag = 0; flag + 1 < source.flags.size(); ++flag)
            if (source.flags[flag] == "-isystem")
                folders.push_back((source.folder / source.flags[flag + 1] / "").lexically_normal());
    return folders;
}

void link(Recipe const& recipe, Scratch const& scratch) {
    write_text(scratch / "channel.hpp", channel_source);
    write_text(scratch / "runtime.cpp", runtime_source);
    std::string const clang = llvm_compiler(Language::cxx);
    Words command{
        clang, "-O3", "-w", "-std=c++20", "-fPIE", "-pthread", scratch / "program.bc", scratch / "runtime.cpp"};
    llvm::append_range(command, Words{"-o", scratch / "program"});
    llvm::append_range(command, recipe.link_flags);
    // CMake names the user's OpenMP library in its place.
    if (llvm::any_of(recipe.sources, [](Source const& source) { return llvm::is_contained(source.flags, "-fopenmp"); }))
        command.emplace_back("-fopenmp");
    if (llvm::any_of(recipe.sources, is_fortran))
        llvm::append_range(command, fortran_libraries());
    if (auto const outcome = run_tool(command, recipe.link_folder, scratch / "link.log"); !outcome.has_succeeded)
        throw Failure("the program does not link, so nothing was run. It needs all its sources, one of which has main, "
                      "and its libraries. If it links with your own compiler, LLVM's lacks something that it uses.\n" +
                      outcome.text);
}

} // namespace

Built build(Recipe const& recipe, Scratch const& scratch) {
    std::vector<Bitcode> const bitcode = compile_sources(recipe.sources, scratch);
    auto remarks = std::async(std::launch::async, [&] { return ask_compilers(recipe.sources, scratch); });
    Program program = instrument(bitcode, system_folders_of(recipe.sources), scratch / "program.bc");
    link(recipe, scratch);
    Remarks const found = remarks.get();
    mark_vectorised(found, program.loops);
    return {std::move(program), scratch / "program", found.notes};
}

} // namespace suri_simd
