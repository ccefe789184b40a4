// Setting a field from a file's array.
#include "../contents.hpp"
#include "choice.hpp"
#include "formats.hpp"
#include "sampler.hpp"

#include <suri/grid/host_copies.hpp>

#include <cmath>
#include <fcntl.h>
#include <limits>

namespace suri::detail {
namespace input {
namespace {

/// The array that a read takes, and its file if that has several.
struct ChosenArray {
    ChosenArray(std::string const& path, FieldPart const& field, io::ReadOptions const& options) {
        OpenFile const start(path, O_RDONLY | O_NONBLOCK);
        bool const is_npy = start.read(lesser(start.size(), 8)).starts_with(npy_magic);
        auto const& raw = options.raw;
        bool const is_raw = !raw.type.empty() || !raw.shape.empty() || raw.header_bytes != 0 || raw.trailer_bytes != 0;
        if ((is_raw || is_npy) && !options.dataset.empty())
            cannot_read(path, {"it is a ", is_raw ? "raw" : ".npy", " file, which has one array and no dataset ",
                               excerpt(options.dataset)});
        if (is_raw) {
            variable = open_raw(path, raw, dimensions_for(field, options.x_first));
        } else if (is_npy) {
            variable = open_npy(path);
        } else {
            file = open_array_file(path);
            if (dimensions_for(field, false).size() > 1)
                refuse_old_gmt_grid(*file, path);
            variable = choose_variable(*file, path, field, options, warnings);
        }
    }

    std::unique_ptr<ArrayFile> file;
    std::unique_ptr<Variable> variable;
    Warnings warnings;
};

template <class T>
bool can_hold(double value) {
    if constexpr (std::is_integral_v<T>)
        return value == std::trunc(value) && value >= std::numeric_limits<T>::min() &&
               value <= std::numeric_limits<T>::max();
    else
        return !std::isfinite(value) || std::abs(value) <= std::numeric_limits<T>::max();
}

template <class T>
void convert_piece(std::vector<double> const& values, std::vector<T>& elements, Box<3> const& piece,
                   Variable const& variable, FieldState const& field) {
    elements.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!can_hold<T>(values[i])) {
            auto const n = static_cast<Index>(i);
            auto const size = piece.extents();
            Vec<3> const point = piece.lo + Vec<3>(n % size[0], n / size[0] % size[1], n / size[0] / size[1]);
            variable.refuse({"has ", exactly(values[i]), " for point ", on_grid(*field.grid, point), ", which the ",
                             type_name(field.type), " of \"", field.name, "\" cannot hold"});
        }
        elements[i] = static_cast<T>(values[i]);
    }
}

struct ReadReport {
    std::string dataset;
    Warnings warnings;
    std::string description;
    Decoder::Findings findings{};
};

/// Reads this rank's part. The libraries' lock is held only meanwhile, and so never while ranks wait for each other.
ReadReport read_share(std::string const& path, FieldPart const& field, io::ReadOptions const& options, bool stores) {
    ChosenArray const chosen(path, field, options);
    auto& variable = *chosen.variable;
    auto const fit = fit_to_field(variable, chosen.file.get(), field, options);
    if (!fit.problem.empty())
        variable.refuse({fit.problem});
    ReadReport report{variable.path, chosen.warnings, variable.description()};
    report.warnings.insert(report.warnings.end(), fit.warnings.begin(), fit.warnings.end());
    Sampler sampler(variable, fit, field, options, report.warnings);
    with_element(field->type, [&]<class T>(T) {
        std::vector<T> elements;
        sampler.for_values(intersection(field.region, field->held()), [&](Box<3> const& piece, auto const& values) {
            convert_piece(values, elements, piece, variable, *field);
            if (stores)
                store_held(*field, piece, reinterpret_cast<std::byte*>(elements.data()));
        });
    });
    report.findings = sampler.findings();
    return report;
}

/// All ranks call it, since one rank's part may well have no valid value.
void warn_if_none_is_valid(Shared<Transport> const& ranks, ReadReport& report) {
    std::uint64_t found[] = {report.findings.has_valid ? 1U : 0U, report.findings.has_invalid ? 1U : 0U};
    if (ranks)
        ranks->combine(found, 2, Transport::Merge::max);
    if (found[0] == 0 && found[1] != 0)
        report.warnings.push_back(join({"every value that is read from ", report.description, " lies outside its ",
                                        "valid range, and becomes NaN; correct or remove that attribute"}));
}

/// All that ranks must agree on about the options.
std::string describe_options(io::ReadOptions const& options) {
    auto text = join({"dataset \"", options.dataset, "\"", options.x_first ? ", x first" : ""});
    for (auto const& [dimension, index] : options.at)
        text += join({", ", dimension_text(dimension), " at ", index});
    for (auto const& dimension : options.axes)
        text += join({", axis ", dimension_text(dimension)});
    if (options.interpolate)
        text += join({", interpolated, outside ", static_cast<int>(options.outside)});
    if (auto const& raw = options.raw; !raw.type.empty())
        text += join({", raw ", raw.type, raw.byte_order == std::endian::big ? " big-endian" : "", " from byte ",
                      raw.header_bytes});
    for (Index const size : options.raw.shape)
        text += join({", size ", size});
    return text + "\n";
}

} // namespace
} // namespace input

void read_array(FieldPart const& field, std::string const& path, io::ReadOptions const& options) {
    auto const& ranks = field->grid->ranks;
    agree_on_file(ranks, "read_array", path,
                  input::describe_options(options) + call_on("the region", *field, field.region));
    // A trial that stores nothing finds every fault while the field still has its values, and needs no copy of them.
    input::ReadReport trial;
    on_all(ranks, [&] { trial = input::read_share(path, field, options, false); });
    input::warn_if_none_is_valid(ranks, trial);
    auto settled = options;
    settled.dataset = trial.dataset;
    field->mark_written_by(Writer::data);
    on_all(ranks, [&] { input::read_share(path, field, settled, true); });
    if (!ranks || ranks->rank == 0)
        for (auto const& warning : trial.warnings)
            warn({"in \"", path, "\", ", warning});
}

} // namespace suri::detail
