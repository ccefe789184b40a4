#include "remarks.hpp"

#include "toolchain.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <set>

namespace suri_simd {
namespace {

namespace fs = std::filesystem;

void read_remarks(fs::path const& log, std::vector<Remarks::Remark>& remarks) {
    llvm::Regex const pattern("^(.*):([0-9]+):[0-9]+: (remark|optimized): +"
                              "((vectorized loop|loop vectorized)|basic block part vectorized|.*SLP vectorized)");
    for (std::string const& line : lines_of(log)) {
        llvm::SmallVector<llvm::StringRef> groups;
        if (!pattern.match(line, &groups))
            continue;
        // Compilers shorten a path in several ways, but its end stays.
        fs::path end = "/";
        for (fs::path const& name : fs::path(groups[1].str()).lexically_normal())
            if (name != "..")
                end /= name;
        auto const number = static_cast<unsigned>(std::stoul(groups[2].str()));
        remarks.push_back({end, number, groups[5].empty() ? Vectorised::partly : Vectorised::yes});
    }
}

bool is_optimised(Words const& flags) {
    auto const level =
        std::find_if(flags.rbegin(), flags.rend(), [](auto const& flag) { return flag.starts_with("-O"); });
    return level != flags.rend() && *level != "-O0" && *level != "-Og";
}

} // namespace

Remarks ask_compilers(std::vector<Source> const& sources, Scratch const& scratch) {
    Remarks found;
    fs::path const log = scratch / "remarks.log";
    fs::path const modules = scratch / "own_modules";
    fs::create_directory(modules);
    std::map<std::string, std::string> versions;
    for (Source const& source : sources) {
        std::string const compiler = source.compiler.empty() ? llvm_compiler(source.language) : source.compiler;
        if (!versions.contains(compiler))
            versions[compiler] = run_tool({compiler, "--version"}, source.folder, log).text;
        bool const is_llvm = versions[compiler].find("lang") < versions[compiler].find('\n');
        Words command{compiler, is_llvm ? "-Rpass=loop-vectorize|slp-vectorizer" : "-fopt-info-vec-optimized", "-w"};
        if (source.language == Language::c)
            llvm::append_range(command, Words{"-x", "c"});
        bool const writes_modules = source.language == Language::fortran;
        llvm::append_range(command,
                           writes_modules ? with_absolute_includes(source.flags, source.folder) : source.flags);
        llvm::append_range(command, Words{"-c", source.folder / source.file, "-o", scratch / "remarks.o"});
        if (auto const outcome = run_tool(command, writes_modules ? modules : source.folder, log);
            outcome.has_succeeded)
            read_remarks(log, found.remarks);
        else
            found.notes.push_back(compiler + " could not say what it vectorises in " + source.file.string() +
                                  ", so those loops are shown as scalar:\n" + outcome.text);
    }
    if (llvm::any_of(sources, [](Source const& source) { return !is_optimised(source.flags); }))
        found.notes.emplace_back("The program is built without optimisation, so the compiler vectorises nothing. "
                                 "Use -O3, or a Release build.");
    return found;
}

void mark_vectorised(Remarks const& found, std::vector<Loop>& loops) {
    for (auto const& remark : found.remarks) {
        // It is about the innermost loop that holds its line, in each copy that inlining has made.
        std::vector<Id> holders;
        std::set<Id> parents;
        for (Id id = 0; id < loops.size(); ++id) {
            Loop const& loop = loops[id];
            if (loop.written.line <= remark.line && remark.line <= loop.last_line &&
                loop.written.file.ends_with(remark.file)) {
                holders.push_back(id);
                parents.insert(loop.parent);
            }
        }
        for (Id const id : holders)
            if (!parents.contains(id))
                loops[id].vectorised = std::max(loops[id].vectorised, remark.vectorised);
    }
}

} // namespace suri_simd
