// suri-simd: finds the scalar code that would gain from SIMD.
#include "driver/builder.hpp"
#include "failure.hpp"
#include "options.hpp"
#include "report/findings.hpp"
#include "report/output.hpp"
#include "trace/watch.hpp"

#include <cmath>
#include <cstring>

namespace suri_simd {
namespace {

constexpr std::size_t loops_listed = 30;

Words notes_on(Run const& run, Report const& report) {
    Words notes;
    std::string const so_far = " The report covers what ran until then.";
    if (is_interrupted())
        notes.push_back("The run was interrupted." + so_far);
    else if (run.ending.signal != 0)
        notes.push_back("The program crashed with signal " + std::to_string(run.ending.signal) + " (" +
                        strsignal(run.ending.signal) + ")." + so_far);
    else if (run.ending.status != 0)
        notes.push_back("The program failed with exit status " + std::to_string(run.ending.status) + "." + so_far);
    if (run.threads > 1)
        notes.push_back("The program uses threads: " + std::to_string(run.threads) +
                        " of them ran its code. Each sample follows one thread, so dependences between threads are not "
                        "seen, and the counts may be too low. For exact figures, run it with one thread.");
    if (report.unseen > report.count / 100)
        notes.push_back(
            std::to_string(std::lround(100 * report.unseen / report.count)) +
            "% of the operations are in statements that no sample has caught. They count as not independent.");
    if (report.count == 0)
        notes.emplace_back("The program ran no floating-point arithmetic in the sources that were given, so there is "
                           "nothing to vectorise. Integer loops and precompiled libraries are not analysed.");
    else if (report.findings.empty())
        notes.emplace_back("None of the program's floating-point arithmetic ran in a loop.");
    return notes;
}

void finish(Report const& report, Options const& options) {
    llvm::outs().flush();
    for (std::string const& note : report.notes)
        llvm::errs() << "suri-simd: " << llvm::StringRef(note).rtrim() << '\n';
    if (options.wants_json)
        write_json(report, llvm::outs());
}

int analyse(Options const& options) {
    pass_on_interruptions();
    Scratch const scratch;
    Built const built = build(options.recipe, scratch);
    Words command = options.arguments;
    command.insert(command.begin(), built.executable);
    Run const run = watch(built.program, command);

    Report report = make_report(built.program, run.observations);
    report.notes = built.notes;
    for (std::string& note : notes_on(run, report))
        report.notes.push_back(std::move(note));
    write_words(report, options.wants_all ? report.findings.size() : loops_listed, llvm::outs());
    finish(report, options);
    return run.ending.is_success() ? 0 : 1;
}

} // namespace
} // namespace suri_simd

int main(int argc, char** argv) {
    using namespace suri_simd;
    Options options;
    try {
        options = parse_options({argv + 1, argv + argc});
        if (!options.wants_help)
            return analyse(options);
        llvm::outs() << usage;
        return 0;
    } catch (Misuse const& misuse) {
        llvm::errs() << "suri-simd: " << misuse.what() << "\n\n" << usage;
        return 2;
    } catch (std::exception const& failure) {
        finish({.notes = {failure.what()}}, options);
        return 1;
    }
}
