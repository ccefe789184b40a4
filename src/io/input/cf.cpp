#include "cf.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

namespace suri::detail::input {
namespace {

/// Holds a list of words for each of x, y, z and time. Spaces separate the words.
using Vocabulary = std::array<std::string_view, 4>;

constexpr Vocabulary axis_attributes = {"x", "y", "z", "t"};
constexpr Vocabulary standard_names = {
    "longitude grid_longitude projection_x_coordinate projection_x_angular_coordinate",
    "latitude grid_latitude projection_y_coordinate projection_y_angular_coordinate",
    "altitude height depth air_pressure sea_water_pressure geopotential_height model_level_number",
    "time forecast_reference_time forecast_period"};
constexpr Vocabulary units_of_axes = {"degrees_east degree_east degree_e degrees_e degreee degreese",
                                      "degrees_north degree_north degree_n degrees_n degreen degreesn",
                                      "pa hpa kpa bar mbar millibar millibars dbar decibar", ""};
constexpr std::string_view units_of_time =
    "s sec secs second seconds ms milliseconds microseconds nanoseconds min minute minutes h hr hour hours day days "
    "month months yr year years ka kyr";
constexpr Vocabulary plain_names = {"x lon longitude", "y lat latitude", "z", "t"};
constexpr Vocabulary parts_of_names = {
    "x xs xx xc xt xu xh xq xi nx xdim xaxis xcoord lon lons long longitude longitudes nlon rlon xlong east easting "
    "eastings col cols column columns ncols",
    "y ys yy yc yt yv yh yq eta ny ydim yaxis ycoord lat lats latitude latitudes nlat rlat xlat north northing "
    "northings row rows nrows",
    "z zs zz zc zt zw nz zdim zaxis zcoord depth deptht height altitude alt lev level levels plev layer pressure "
    "bottom",
    "time times xtime ntime ntimes nt tstep tsteps timestep timesteps date dates datetime datetimes hour hours day "
    "days ndays dayofyear week weeks month months nmonths season seasons year years nyears"};
/// These mean time unless the name also has a direction in space, as "x_step" has.
constexpr std::string_view counters_of_time = "step steps nstep nsteps record records nrecord nrecords";

bool is_among(std::string const& word, std::string_view words) {
    return std::ranges::count(words_of(words), word) > 0;
}

Direction look_up(std::string const& word, Vocabulary const& vocabulary) {
    return static_cast<Direction>(std::ranges::find_if(vocabulary, [&](auto words) { return is_among(word, words); }) -
                                  vocabulary.begin());
}

std::string lower_case(std::string text) {
    for (char& c : text)
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return text;
}

/// Splits "x_face" or "xFace" into "x" and "face".
std::vector<std::string> parts_of_name(std::string const& name) {
    std::string spaced;
    for (char const c : name) {
        if (c >= 'A' && c <= 'Z' && !spaced.empty() && spaced.back() >= 'a' && spaced.back() <= 'z')
            spaced += ' ';
        spaced += c;
    }
    return words_of(lower_case(spaced), "_.-:() 0123456789");
}

bool has_part(std::string const& name, std::string_view words) {
    return std::ranges::any_of(parts_of_name(name), [&](auto const& part) { return is_among(part, words); });
}

/// Follows chapter 4 of the CF conventions.
Direction direction_by_attributes(Variable const& coordinate) {
    auto const units = lower_text(coordinate, "units");
    for (auto const direction :
         {look_up(lower_text(coordinate, "axis"), axis_attributes),
          look_up(lower_text(coordinate, "cartesian_axis"), axis_attributes),
          look_up(lower_text(coordinate, "standard_name"), standard_names), look_up(units, units_of_axes)})
        if (direction != Direction::unknown)
            return direction;
    if (is_among("since", units) || !lower_text(coordinate, "calendar").empty())
        return Direction::time;
    return lower_text(coordinate, "positive").empty() ? Direction::unknown : Direction::z;
}

bool counts_degrees_east(Variable const& coordinate) {
    auto const units = lower_text(coordinate, "units");
    if (look_up(units, units_of_axes) == Direction::x)
        return true;
    return (units.empty() || units.starts_with("deg")) &&
           (has_part(last_name(coordinate.path), "lon lons long longitude longitudes rlon") ||
            has_part(lower_text(coordinate, "standard_name") + " " + lower_text(coordinate, "long_name"), "longitude"));
}

/// Lists the paths that a name in an attribute of a variable in `group` may refer to, the nearest first.
std::vector<std::string> places_of(std::string const& name, std::string group) {
    auto const within = [&] {
        return (std::filesystem::path("/" + group) / name).lexically_normal().string().substr(1);
    };
    std::vector places{within()};
    while (!group.empty() && name.find('/') == std::string::npos) {
        group = group_of(group);
        places.push_back(within());
    }
    return places;
}

Direction direction_of_auxiliary(Variable const& coordinate) {
    auto const direction = direction_by_attributes(coordinate);
    return direction != Direction::unknown ? direction : direction_called(last_name(coordinate.path));
}

/// An auxiliary coordinate of one dimension can stand in for a missing coordinate variable, if it has a direction and
/// the dimension's name has no other.
std::unique_ptr<Variable> auxiliary_along(Variable const& variable, std::size_t dimension, ArrayFile const& file) {
    auto const& along = variable.dimensions[dimension];
    std::vector<std::unique_ptr<Variable>> found;
    for (auto const& name : words_of(variable.attribute("coordinates").text)) {
        std::unique_ptr<Variable> other;
        for (auto const& place : places_of(name, group_of(variable.path)))
            other = other ? std::move(other) : file.open(place);
        if (other && other->type.is_number() && other->dimensions.size() == 1 && !along.name.empty() &&
            other->dimensions[0].name == along.name && other->dimensions[0].size == along.size &&
            direction_of_auxiliary(*other) != Direction::unknown)
            found.push_back(std::move(other));
    }
    // Several coordinates, such as the longitudes and latitudes of stations, do not order the dimension.
    if (found.size() != 1)
        return nullptr;
    auto const named = direction_called(along.name);
    return named == Direction::unknown || named == direction_of_auxiliary(*found[0]) ? std::move(found[0]) : nullptr;
}

/// Recognises names such as "dim_0", which carry no meaning. Models number x, y and z by i, j and k, but a matrix's i
/// is its row. So i, j and k count as default names only in the order that an unnamed array has anyway.
bool is_default_name(std::string const& name, std::size_t from_last) {
    constexpr std::string_view indices[] = {"i ni", "j nj", "k nk"};
    auto const parts = parts_of_name(name);
    return std::ranges::all_of(parts, [](auto const& part) { return is_among(part, "dim phony fake fakedim axis"); }) ||
           (from_last < 3 && is_among(parts[0], indices[from_last]));
}

/// Returns whether the second name is the first with one letter replaced, as in "ygrid" and "xgrid".
bool differ_only_by(std::string const& first, std::string const& second, char in_first, char in_second) {
    auto const a = lower_case(first);
    auto const b = lower_case(second);
    return a != b &&
           std::ranges::equal(a, b, [&](char p, char q) { return p == q || (p == in_first && q == in_second); });
}

/// Finds a direction that a name has only next to another name, as in (iy, ix) or (JMAX, IMAX).
Direction direction_by_contrast(Variable const& variable, std::size_t dimension) {
    auto const are_pair = [&](std::size_t i, std::size_t x, int axis) {
        auto const& names = variable.dimensions;
        return differ_only_by(names[i].name, names[x].name, "xyz"[axis], 'x') ||
               (i < x && differ_only_by(names[i].name, names[x].name, "ijk"[axis], 'i'));
    };
    for (std::size_t other = 0; other < variable.dimensions.size(); ++other)
        for (int const axis : {1, 2}) {
            if (are_pair(dimension, other, axis))
                return static_cast<Direction>(axis);
            if (are_pair(other, dimension, axis))
                return Direction::x;
        }
    return Direction::unknown;
}

/// A name or a coordinate that serves two dimensions gives neither a direction.
void find_direction(Variable const& variable, std::size_t dimension, std::vector<DimensionMeaning>& meanings) {
    auto& meaning = meanings[dimension];
    auto const* coordinate = meaning.coordinate.get();
    auto const shares_coordinate = [&](auto const& it) {
        return it.coordinate && it.coordinate->path == meaning.coordinate->path;
    };
    if (coordinate != nullptr && std::ranges::count_if(meanings, shares_coordinate) > 1)
        coordinate = nullptr;
    auto name = variable.dimensions[dimension].name;
    if (std::ranges::count(variable.dimensions, name, &Variable::Dimension::name) > 1)
        name.clear();
    auto const other_name = coordinate != nullptr ? last_name(coordinate->path) : "";
    auto const consider = [&](Direction direction, bool is_guess) {
        if (meaning.direction == Direction::unknown) {
            meaning.direction = direction;
            meaning.is_guess = is_guess;
        }
    };
    if (coordinate != nullptr)
        consider(direction_by_attributes(*coordinate), false);
    consider(look_up(lower_case(name), plain_names), false);
    consider(look_up(lower_case(other_name), plain_names), true);
    consider(direction_called(name), true);
    if (coordinate != nullptr && is_among(lower_text(*coordinate, "units"), units_of_time))
        consider(Direction::time, true);
    consider(direction_called(other_name), true);
    if (!name.empty())
        consider(direction_by_contrast(variable, dimension), true);
    meaning.is_longitude =
        coordinate != nullptr && meaning.direction == Direction::x && counts_degrees_east(*coordinate);
    meaning.is_named = !is_default_name(name, variable.dimensions.size() - 1 - dimension);
}

/// Programs often leave out the attribute that ties coordinates to their data, so this judges by units and names. A
/// name may have short tags beside "lon" or "lat", as "lon_rho" and "nav_lat" do.
bool looks_like_coordinate(Variable const& variable) {
    constexpr std::string_view words = "lon lat lons lats longitude latitude xlong xlat geolon geolat";
    auto const name = last_name(variable.path);
    return look_up(lower_text(variable, "units"), units_of_axes) <= Direction::y ||
           look_up(lower_text(variable, "standard_name"), standard_names) <= Direction::y ||
           (variable.dimensions.size() == 1 &&
            look_up(lower_text(variable, "axis"), axis_attributes) != Direction::unknown) ||
           (has_part(name, words) && std::ranges::all_of(parts_of_name(name), [&](auto const& part) {
                return part.size() <= 3 || is_among(part, words);
            }));
}

} // namespace

std::vector<DimensionMeaning> meanings_of(Variable const& variable, ArrayFile const* file) {
    std::vector<DimensionMeaning> meanings(variable.dimensions.size());
    for (std::size_t i = 0; i < meanings.size(); ++i) {
        auto& coordinate = meanings[i].coordinate;
        coordinate = variable.coordinate(i);
        if (file != nullptr && (!coordinate || !coordinate->type.is_number())) {
            coordinate = auxiliary_along(variable, i, *file);
            meanings[i].is_auxiliary = coordinate != nullptr;
        }
    }
    for (std::size_t i = 0; i < meanings.size(); ++i)
        find_direction(variable, i, meanings);
    // A guess is dropped if another dimension certainly has that direction. Next to any other y, "eta" is a model's
    // level.
    for (std::size_t i = 0; i < meanings.size(); ++i) {
        auto& guess = meanings[i];
        bool const is_eta = has_part(variable.dimensions[i].name, "eta");
        if (guess.is_guess && guess.direction != Direction::time && std::ranges::any_of(meanings, [&](auto const& it) {
                return &it != &guess && (!it.is_guess || is_eta) && it.direction == guess.direction;
            }))
            guess.direction = Direction::unknown;
    }
    return meanings;
}

Direction direction_called(std::string const& name) {
    std::set<Direction> found{look_up(lower_case(name), plain_names)};
    for (auto const& part : parts_of_name(name))
        found.insert(look_up(part, parts_of_names));
    found.erase(Direction::unknown);
    if (found.empty() && has_part(name, counters_of_time))
        return Direction::time;
    return found.contains(Direction::time) ? Direction::time : found.size() == 1 ? *found.begin() : Direction::unknown;
}

AuxiliaryPaths auxiliary_paths(ArrayFile const& file, std::vector<ArrayFile::Entry> const& entries) {
    std::map<std::string, std::string> first_paths;
    for (auto const& entry : entries)
        for (auto const& path : entry.paths)
            first_paths[path] = entry.paths[0];

    std::set<std::string> auxiliary;
    std::set<std::string> ancillary;
    std::set<std::string> untied;
    auto const note = [&](std::string const& name, std::string const& user, std::set<std::string>& paths) {
        auto const places = places_of(name, group_of(user));
        auto const place = std::ranges::find_if(places, [&](auto const& path) { return first_paths.contains(path); });
        if (place != places.end() && first_paths[*place] != user)
            paths.insert(first_paths[*place]);
    };
    for (auto const& entry : entries) {
        auto const& path = entry.paths[0];
        auto const variable = file.open(path);
        if (!variable)
            continue;
        // In "area: cell_area" the first word is no variable, but in "crs: x y" it is.
        for (char const* list : {"coordinates", "bounds", "climatology", "edges", "cell_measures", "formula_terms"})
            for (auto const& name : words_of(variable->attribute(list).text, " \t\n,"))
                note(name, path, auxiliary);
        for (auto const& name : words_of(variable->attribute("ancillary_variables").text, " \t\n,"))
            note(name, path, ancillary);
        for (auto const& name : words_of(variable->attribute("grid_mapping").text, " :"))
            note(name, path, auxiliary);
        // xarray lists here the coordinates that belong to no variable.
        for (auto const& name : words_of(file.group_attribute(group_of(path), "coordinates").text))
            if (name == last_name(path))
                auxiliary.insert(path);
        // x(y, x) is a coordinate, though not that of a dimension.
        if (std::ranges::count(variable->dimensions, last_name(path), &Variable::Dimension::name) > 0)
            auxiliary.insert(path);
        if (looks_like_coordinate(*variable))
            untied.insert(path);
    }
    // A file's only array cannot be the coordinate of another.
    if (std::ranges::count(entries, false, &ArrayFile::Entry::is_coordinate) > 1)
        auxiliary.merge(untied);
    return {auxiliary, ancillary};
}

std::string lower_text(Variable const& variable, char const* name) {
    return lower_case(join_each(words_of(variable.attribute(name).text), " "));
}

std::vector<std::string> words_of(std::string_view text, std::string_view separators) {
    std::vector<std::string> words;
    for (std::size_t end = 0, start = 0; (start = text.find_first_not_of(separators, end)) != std::string_view::npos;) {
        end = text.find_first_of(separators, start);
        words.emplace_back(text.substr(start, end - start));
    }
    return words;
}

} // namespace suri::detail::input
