#include "choice.hpp"

#include "../contents.hpp"
#include "fit.hpp"

#include <algorithm>
#include <filesystem>

namespace suri::detail::input {
namespace {

class Chooser {
public:
    Chooser(ArrayFile const& file, std::string const& file_name, FieldPart const& field, io::ReadOptions const& options)
        : file_(file), file_name_(file_name), field_(field), options_(options), entries_(file.list(field->name)) {
        for (auto const& entry : entries_)
            if (!entry.is_coordinate)
                arrays_.push_back(entry.paths[0]);
    }

    [[noreturn]] void refuse_dataset() const {
        cannot_read(file_name_, {"it has no dataset ", excerpt(options_.dataset), "; it has ", with_shapes(arrays_)});
    }

    std::unique_ptr<Variable> choose() const {
        auto candidates = named_as_field();
        if (candidates.empty())
            candidates = data_variables();
        // The caller says why a lone candidate does not fit.
        if (candidates.size() == 1)
            return open(candidates[0]);
        auto fitting = candidates;
        std::erase_if(fitting, [&](auto const& path) {
            auto const fit = fit_to_field(*open(path), &file_, field_, options_);
            return !fit.problem.empty() && !fit.is_unclear;
        });
        if (fitting.size() == 1)
            return open(fitting[0]);
        if (fitting.size() > 1)
            cannot_read(file_name_, {"several datasets could be \"", field_->name, "\"; name one of ",
                                     with_shapes(fitting), " with .dataset"});
        cannot_read(file_name_, {wanted_shape(field_, options_), ", but no data variable fits; the file has ",
                                 with_shapes(arrays_), arrays_.empty() ? "" : "; name one with .dataset",
                                 arrays_.empty() ? "" : ", and pick indices of its other dimensions with .at"});
    }

private:
    using Paths = std::vector<std::string>;

    std::unique_ptr<Variable> open(std::string const& path) const {
        auto variable = file_.open(path);
        if (!variable)
            cannot_read(file_name_, {"it is damaged: it lists a dataset ", excerpt(path), " that cannot be opened"});
        return variable;
    }

    /// Suri's own files escape a field's name.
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

    Paths data_variables() const {
        auto found = arrays_;
        std::erase_if(found, [all = auxiliary_paths(file_, entries_)](auto const& path) { return all.contains(path); });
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
    Paths arrays_; ///< all but the dimensions' coordinates
};

} // namespace

std::unique_ptr<Variable> choose_variable(ArrayFile const& file, std::string const& file_name, FieldPart const& field,
                                          io::ReadOptions const& options) {
    if (options.dataset.empty())
        return Chooser(file, file_name, field, options).choose();
    auto variable = file.open(std::filesystem::path(options.dataset).lexically_normal().relative_path());
    if (!variable)
        Chooser(file, file_name, field, options).refuse_dataset();
    if (!variable->type.is_number())
        variable->refuse({"holds no real numbers; save float32, float64 or integers"});
    return variable;
}

} // namespace suri::detail::input
