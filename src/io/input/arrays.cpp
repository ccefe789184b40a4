// Sets a field from a file's array.
#include "../state/contents.hpp"
#include "formats.hpp"
#include "sampler.hpp"

#include <suri/grid/host_copies.hpp>

#include <cmath>
#include <fcntl.h>
#include <limits>

namespace suri::detail {
namespace input {
namespace {

/// Holds the array that a read takes, and also its file if the format has several arrays.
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
            Vec<3> const point = piece.lo + unflatten(static_cast<Index>(i), piece.extents());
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
    Decoder::Validity validity{};
};

/// Reads this rank's part. It holds the lock on HDF5 and libnetcdf only until it returns, and so never while ranks wait
/// for each other.
ReadReport read_own_part(std::string const& path, FieldPart const& field, io::ReadOptions const& options, bool stores) {
    ChosenArray const chosen(path, field, options);
    auto& variable = *chosen.variable;
    auto const mapping = map_to_field(variable, chosen.file.get(), field, options);
    if (!mapping.problem.empty())
        variable.refuse({mapping.problem});
    ReadReport report{variable.path, chosen.warnings, variable.description()};
    report.warnings.insert(report.warnings.end(), mapping.warnings.begin(), mapping.warnings.end());
    Sampler sampler(variable, mapping, field, options, report.warnings);
    with_element(field->type, [&]<class T>(T) {
        std::vector<T> elements;
        sampler.for_values(intersection(field.region, field->held()), [&](Box<3> const& piece, auto const& values) {
            convert_piece(values, elements, piece, variable, *field);
            if (stores)
                store_held(*field, piece, reinterpret_cast<std::byte*>(elements.data()));
        });
    });
    report.validity = sampler.validity();
    return report;
}

/// The ranks decide together, since one rank's part may well have no valid value.
void warn_if_none_is_valid(Shared<Transport> const& ranks, ReadReport& report) {
    std::uint64_t found[] = {report.validity.has_valid ? 1U : 0U, report.validity.has_invalid ? 1U : 0U};
    combine_over(ranks, found, Transport::Merge::max);
    if (found[0] == 0 && found[1] != 0)
        report.warnings.push_back(join({"every value that is read from ", report.description, " lies outside its ",
                                        "valid range, and becomes NaN; correct or remove that attribute"}));
}

/// Describes the options, so that the ranks can check that they agree.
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
    // A first pass stores nothing. It finds every fault while the field still has its values, so they need no backup.
    input::ReadReport trial;
    on_all(ranks, [&] { trial = input::read_own_part(path, field, options, false); });
    input::warn_if_none_is_valid(ranks, trial);
    auto settled = options;
    settled.dataset = trial.dataset;
    field->mark_written_by(Writer::data);
    on_all(ranks, [&] { input::read_own_part(path, field, settled, true); });
    if (is_root(ranks))
        for (auto const& warning : trial.warnings)
            warn({"in \"", path, "\", ", warning});
}

} // namespace suri::detail
