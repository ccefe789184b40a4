

#include "../state/contents.hpp"
#include "axis_mapping.hpp"
#include "formats.hpp"

#include <algorithm>
#include <filesystem>

namespace suri::detail::input {
namespace {

class VariableChooser {
public:
    VariableChooser(ArrayFile const& file, std::string const& file_name, FieldPart const& field,
                    io::ReadOptions const& options)
        : file_(file), file_name_(file_name), field_(field), options_(options), entries_(file.list(field->name)) {
        for (auto const& entry : entries_)
            if (!entry.is_coordinate)
                arrays_.push_back(entry.paths[0]);
    }

    [[noreturn]] void refuse_dataset() const {
        cannot_read(file_name_, {"it has no dataset ", excerpt(options_.dataset), "; it has ", with_shapes(arrays_)});
    }

    std::unique_ptr<Variable> choose(Warnings& warnings) const {
        if (auto const named = named_as_field(); !named.empty()) {
            auto const fitting = named.size() == 1 ? named : that_fit(named);
            if (fitting.empty())
                refuse_all(named, {});
            return only_one(fitting);
        }
        auto const auxiliary = auxiliary_paths(file_, entries_);
        Paths data;
        Paths ancillary;
        Paths of_grid;
        for (auto const& path : arrays_)
            (auxiliary.of_grid.contains(path)     ? of_grid
             : auxiliary.ancillary.contains(path) ? ancillary
                                                  : data)
                .push_back(path);
        auto fitting = that_fit(data);
        bool const is_ancillary = fitting.empty();
        if (is_ancillary)
            fitting = that_fit(ancillary);
        if (fitting.empty())
            refuse_all(data, that_fit(of_grid));
        auto chosen = only_one(fitting);
        std::erase_if(data, [&](auto const& path) {
            return path == fitting[0] || !fits_with_picks(*open(path), &file_, field_, options_);
        });
        if (is_ancillary || !data.empty())
            warnings.push_back(
                join({is_ancillary ? "the ancillary " : "", chosen->description(), " is read into \"", field_->name,
                      "\", since no other fits", data.empty() ? "" : ", but with .at so would " + with_shapes(data),
                      "; name the one that is meant with .dataset"}));
        return chosen;
    }

private:
    using Paths = std::vector<std::string>;

    Paths that_fit(Paths paths) const {
        std::erase_if(paths, [&](auto const& path) {
            auto const mapping = map_to_field(*open(path), &file_, field_, options_);
            return !mapping.problem.empty() && !mapping.is_unclear;
        });
        return paths;
    }

    std::unique_ptr<Variable> only_one(Paths const& fitting) const {
        if (fitting.size() > 1)
            cannot_read(file_name_, {"several datasets could be \"", field_->name, "\"; name one of ",
                                     with_shapes(fitting), " with .dataset"});
        return open(fitting[0]);
    }

    /// Explains why a candidate does not fit if it is the only candidate, or if its shape does not show why.
    [[noreturn]] void refuse_all(Paths const& candidates, Paths const& fitting_auxiliaries) const {
        auto const aside = fitting_auxiliaries.empty()
                               ? ""
                               : join({"; what describes the grid is read only if .dataset names it: ",
                                       with_shapes(fitting_auxiliaries)});
        auto const wanted = dimensions_for(field_, options_.x_first);
        constexpr auto size = &Variable::Dimension::size;
        for (auto const& path : candidates)
            if (auto const variable = open(path);
                candidates.size() == 1 || std::ranges::equal(variable->dimensions, wanted, {}, size, size))
                variable->refuse({map_to_field(*variable, &file_, field_, options_).problem, aside});
        cannot_read(file_name_, {wanted_shape(field_, options_), ", but no data variable fits; the file has ",
                                 with_shapes(arrays_), arrays_.empty() ? "" : "; name one with .dataset",
                                 arrays_.empty() ? "" : ", and pick indices of its other dimensions with .at", aside});
    }

    std::unique_ptr<Variable> open(std::string const& path) const {
        auto variable = file_.open(path);
        if (!variable)
            cannot_read(file_name_, {"it is damaged: it lists a dataset ", excerpt(path), " that cannot be opened"});
        return variable;
    }

    /// Also matches the escaped name, which Suri's own files use.
    Paths named_as_field() const {
        auto const has_name = [&](auto const& path) {
            return last_name(path) == field_->name || last_name(path) == escaped_name(field_->name);
        };
        Paths found;
        for (auto const& entry : entries_)
            if (auto const path = std::ranges::find_if(entry.paths, has_name);
                path != entry.paths.end() && !entry.is_coordinate)
                found.push_back(*path);
        return found;
    }

    std::string with_shapes(Paths const& paths) const {
        constexpr std::size_t most = 12;
        std::string text = paths.empty() ? "no array of numbers" : "";
        for (std::size_t i = 0; i < lesser(paths.size(), most); ++i)
            text += join({i > 0 ? ", " : "", excerpt(paths[i]), " ", shape_text(open(paths[i])->dimensions)});
        return paths.size() > most ? text + " and more" : text;
    }

    ArrayFile const& file_;
    std::string const& file_name_;
    FieldPart const& field_;
    io::ReadOptions const& options_;
    std::vector<ArrayFile::Entry> entries_;
    Paths arrays_; ///< These are all variables but the dimensions' coordinates.
};

} // namespace

std::unique_ptr<Variable> choose_variable(ArrayFile const& file, std::string const& file_name, FieldPart const& field,
                                          io::ReadOptions const& options, Warnings& warnings) {
    if (options.dataset.empty())
        return VariableChooser(file, file_name, field, options).choose(warnings);
    auto variable = file.open(std::filesystem::path(options.dataset).lexically_normal().relative_path());
    if (!variable)
        VariableChooser(file, file_name, field, options).refuse_dataset();
    if (!variable->type.is_number())
        variable->refuse({"holds no real numbers; save float32, float64 or integers"});
    return variable;
}

} // namespace suri::detail::input
