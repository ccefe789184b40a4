#include "output.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace suri_simd {
namespace {

constexpr std::size_t columns = 110;

/// Indents the lines after the first as far as `start` reaches.
void write_paragraph(llvm::StringRef start, llvm::StringRef text, llvm::raw_ostream& out) {
    out << start;
    std::size_t column = start.size();
    for (llvm::StringRef const word : llvm::split(text, ' ')) {
        if (column > start.size() && column + 1 + word.size() > columns) {
            out << '\n' << std::string(start.size(), ' ');
            column = start.size();
        }
        out << (column > start.size() ? " " : "") << word;
        column += (column > start.size() ? 1 : 0) + word.size();
    }
    out << '\n';
}

std::string with_commas(double count) {
    return llvm::formatv("{0:N}", static_cast<std::uint64_t>(count));
}

void write_runs(char const* name, Runs const& runs, double instances, llvm::raw_ostream& out) {
    out << llvm::formatv("   {0,-30}{1,6:P1}", name, ratio(runs.instances, instances));
    if (runs.count > 0 && runs.instances > instances / 2000)
        out << llvm::formatv(", in runs of {0:F1}", runs.mean_length());
    out << '\n';
}

void write_finding(Finding const& finding, std::size_t rank, llvm::raw_ostream& out) {
    char const* const states[] = {"not vectorised", "partly vectorised", "vectorised already"};
    out << llvm::formatv("\n{0}. {1}, {2} {3}\n", rank, line_of(finding.loop->place),
                         finding.is_called ? "in its calls of" : "in", short_name(finding.function));
    out << llvm::formatv(
        "   {0} operation{3}, {1}; SIMD could save about {2:P0} of the time of all loops' arithmetic\n",
        with_commas(finding.count), states[static_cast<int>(finding.vectorised)], finding.saving,
        finding.count == 1 ? "" : "s");
    Shares const& shares = finding.shares;
    write_runs("independent at unit stride", shares.unit_stride, shares.instances, out);
    write_runs("independent at other strides", shares.other_stride, shares.instances, out);
    if (shares.reduction > shares.instances / 2000)
        write_runs("in reductions", {shares.reduction, 0}, shares.instances, out);
    std::vector<std::string> pages;
    for (Advice const& advice : finding.advice) {
        write_paragraph("   - ", advice.text, out);
        if (!llvm::is_contained(pages, advice.page))
            pages.push_back(advice.page);
    }
    if (finding.saving > 0)
        out << "   See " << llvm::join(pages, " and ") << " in Suri's manual.\n";
}

} // namespace

void write_words(Report const& report, std::size_t most_loops, llvm::raw_ostream& out) {
    // The program's own output may lack its last newline.
    out << llvm::formatv("\nsuri-simd saw {0} floating-point operations, and analysed {1} of them.\n",
                         with_commas(report.count), with_commas(report.analysed));
    std::size_t const shown = std::min(most_loops, report.findings.size());
    for (std::size_t rank = 1; rank <= shown; ++rank)
        write_finding(report.findings[rank - 1], rank, out);
    if (shown < report.findings.size())
        out << llvm::formatv("\nLoops that could save less: {0}. --all lists them.\n", report.findings.size() - shown);
    if (shown > 0) {
        out << '\n';
        write_paragraph("", caveat, out);
    }
}

} // namespace suri_simd
