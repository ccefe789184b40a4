#include "remarks.hpp"

#include "toolchain.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <set>

namespace suri_simd {
namespace {

namespace fs = std::filesystem;

/// Compilers shorten a path in several ways, but its end stays.
std::string end_of(fs::path const& path) {
    fs::path end = "/";
    for (fs::path const& name : path.lexically_normal())
        if (name != "..")
            end /= name;
    return end;
}

void read_remarks(fs::path const& log, fs::path const& source, std::vector<Remarks::Remark>& remarks) {
    llvm::Regex const pattern("^(.*):([0-9]+):[0-9]+: (remark|optimized): +"
                              "((vectorized loop|loop vectorized)|basic block part vectorized|.*SLP vectorized)");
    for (std::string const& line : lines_of(log)) {
        llvm::SmallVector<llvm::StringRef> groups;
        if (!pattern.match(line, &groups))
            continue;
        auto const number = static_cast<unsigned>(std::stoul(groups[2].str()));
        remarks.push_back({end_of(source), end_of(groups[1].str()), number,
                           groups[5].empty() ? Vectorised::partly : Vectorised::yes});
    }
}

/// Within an outer loop, a remark is about a statement such as `old = new`, which only some compilers turn into a loop.
bool can_be_meant(Loop const& loop, Remarks::Remark const& remark) {
    bool const is_outer = loop.has_inner_loops || !loop.callee.empty();
    unsigned const last = is_outer && remark.vectorised == Vectorised::yes ? loop.written.line : loop.last_line;
    return loop.written.line <= remark.line && remark.line <= last && loop.written.file.ends_with(remark.file);
}

bool is_optimised(Words const& flags) {
    auto const level =
        std::find_if(flags.rbegin(), flags.rend(), [](auto const& flag) { return flag.starts_with("-O"); });
    return level != flags.rend() && *level != "-O0" && *level != "-Og";
}

/// Compiles sources with the user's compilers.
class Asker {
public:
    explicit Asker(Scratch const& scratch)
        : log_(scratch / "remarks.log"), object_(scratch / "remarks.o"), modules_(scratch / "own_modules") {
        fs::create_directory(modules_);
    }

    /// Adds the source's remarks, or else a note on why there are none.
    bool ask(Source const& source, Remarks& found) {
        std::string const compiler = source.compiler.empty() ? llvm_compiler(source.language) : source.compiler;
        if (!versions_.contains(compiler))
            versions_[compiler] = run_tool({compiler, "--version"}, source.folder, log_).text;
        bool const is_llvm = versions_[compiler].find("lang") < versions_[compiler].find('\n');
        Words command{compiler, is_llvm ? "-Rpass=loop-vectorize|slp-vectorizer" : "-fopt-info-vec-optimized", "-w"};
        if (source.language == Language::c)
            llvm::append_range(command, Words{"-x", "c"});
        bool const writes_modules = source.language == Language::fortran;
        llvm::append_range(command,
                           writes_modules ? with_absolute_includes(source.flags, source.folder) : source.flags);
        // Optimising at link time would postpone the remarks.
        llvm::erase_if(command, [](std::string const& word) { return word.starts_with("-flto"); });
        llvm::append_range(command, Words{"-c", source.folder / source.file, "-o", object_});
        auto const outcome = run_tool(command, writes_modules ? modules_ : source.folder, log_);
        if (outcome.has_succeeded)
            read_remarks(log_, source.file, found.remarks);
        else
            found.notes.push_back(compiler + " could not say what it vectorises in " + source.file.string() +
                                  ", so those loops are shown as scalar:\n" + outcome.text);
        return outcome.has_succeeded;
    }

private:
    fs::path log_;
    fs::path object_;
    fs::path modules_;
    std::map<std::string, std::string> versions_;
};

} // namespace

Remarks ask_compilers(std::vector<Source> const& sources, Scratch const& scratch) {
    Remarks found;
    Asker asker(scratch);
    // A Fortran source may need a module from a later one.
    std::vector<Source> open = sources;
    do
        found.notes.clear();
    while (std::erase_if(open, [&](Source const& source) { return asker.ask(source, found); }) > 0);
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
            if (can_be_meant(loops[id], remark)) {
                holders.push_back(id);
                parents.insert(loops[id].parent);
            }
        }
        for (Id const id : holders)
            if (!parents.contains(id))
                loops[id].vectorised = std::max(loops[id].vectorised, remark.vectorised);
        // g++ places a parallel loop at its first statement, which may be in a library's accessor.
        for (Loop& loop : loops)
            if (holders.empty() && loop.is_forced && remark.vectorised == Vectorised::yes &&
                loop.written.file.ends_with(remark.source))
                loop.vectorised = Vectorised::yes;
    }
}

} // namespace suri_simd
