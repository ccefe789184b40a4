#include "output.hpp"

#include <llvm/Support/JSON.h>

#include <cmath>

namespace suri_simd {
namespace {

void write_string(llvm::json::OStream& json, char const* name, std::string const& text) {
    json.attribute(name, llvm::json::fixUTF8(text));
}

void write_share(llvm::json::OStream& json, char const* name, double part, double whole) {
    json.attribute(name, std::min(ratio(part, whole), 1.0));
}

void write_shares(llvm::json::OStream& json, double count, Shares const& shares, double saving) {
    json.attribute("operations", std::llround(count));
    write_share(json, "unit_stride", shares.unit_stride.instances, shares.instances);
    write_share(json, "other_stride", shares.other_stride.instances, shares.instances);
    write_share(json, "reduction", shares.reduction, shares.instances);
    json.attribute("unit_run", shares.unit_stride.mean_length());
    json.attribute("other_run", shares.other_stride.mean_length());
    write_share(json, "saving", saving, 1);
}

void write_loop(llvm::json::OStream& json, Finding const& finding) {
    write_string(json, "file", short_path(finding.loop->place.file));
    json.attribute("line", finding.loop->place.line);
    write_shares(json, finding.count, finding.shares, finding.saving);
    json.attribute("vectorised", finding.vectorised == Vectorised::yes);
    json.attribute("partly_vectorised", finding.vectorised == Vectorised::partly);
    json.attributeArray("advice", [&] {
        for (Advice const& advice : finding.advice) {
            json.object([&] {
                write_string(json, "kind", advice.kind);
                write_string(json, "text", advice.text);
                write_string(json, "page", advice.page);
            });
        }
    });
}

void write_function(llvm::json::OStream& json, Function const& function, Report const& report) {
    write_string(json, "function", function.name);
    write_shares(json, function.count, function.shares, function.saving);
    json.attributeArray("loops", [&] {
        for (Finding const& finding : report.findings)
            if (finding.function == function.name)
                json.object([&] { write_loop(json, finding); });
    });
}

} // namespace

void write_json(Report const& report, llvm::raw_ostream& out) {
    llvm::json::OStream json(out);
    json.object([&] {
        json.attributeArray("functions", [&] {
            for (Function const& function : report.functions)
                json.object([&] { write_function(json, function, report); });
        });
        json.attribute("analysed", std::llround(report.analysed));
        json.attributeArray("notes", [&] {
            for (std::string const& note : report.notes)
                json.value(llvm::json::fixUTF8(note));
        });
    });
    out << '\n';
}

} // namespace suri_simd
