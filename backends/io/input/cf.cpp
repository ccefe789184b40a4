#include "cf.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

namespace suri::detail::input {
namespace {

/// For x, y, z and time, words with spaces between them.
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
    "time times xtime ntime nt date datetime hour day dayofyear month months season year years"};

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

std::vector<std::string> parts_of_name(std::string const& name) {
    return words_of(lower_case(name), "_.-:() 0123456789");
}

/// CF, chapter 4.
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
    auto parts = parts_of_name(last_name(coordinate.path));
    parts.push_back(lower_text(coordinate, "standard_name"));
    return (units.empty() || units.starts_with("deg")) && std::ranges::any_of(parts, [](auto const& part) {
               return is_among(part, "lon lons long longitude longitudes rlon grid_longitude");
           });
}

/// Where a name in an attribute of a variable in `group` may lead, the nearest first.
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

/// An auxiliary coordinate of one dimension can stand in for a missing coordinate variable, if it says what it is.
std::unique_ptr<Variable> auxiliary_along(Variable const& variable, std::size_t dimension, ArrayFile const& file) {
    auto const& along = variable.dimensions[dimension];
    std::vector<std::unique_ptr<Variable>> found;
    for (auto const& name : words_of(variable.attribute("coordinates").text)) {
        std::unique_ptr<Variable> other;
        for (auto const& place : places_of(name, group_of(variable.path)))
            other = other ? std::move(other) : file.open(place);
        if (other && other->type.is_number() && other->dimensions.size() == 1 && !along.name.empty() &&
            other->dimensions[0].name == along.name && other->dimensions[0].size == along.size &&
            (direction_by_attributes(*other) != Direction::unknown || direction_called(name) != Direction::unknown))
            found.push_back(std::move(other));
    }
    // Several, such as the longitudes and latitudes of stations, do not order the dimension.
    return found.size() == 1 ? std::move(found[0]) : nullptr;
}

/// Models number x, y and z by i, j and k, but a matrix's i is its row. So these say something only in the order that
/// an unnamed array has anyway.
bool says_nothing(std::string const& name, std::size_t from_last) {
    constexpr std::string_view indices[] = {"i ni", "j nj", "k nk"};
    auto const parts = parts_of_name(name);
    return std::ranges::all_of(parts, [](auto const& part) { return is_among(part, "dim phony fakedim axis"); }) ||
           (from_last < 3 && is_among(lower_case(name), indices[from_last]));
}

DimensionMeaning meaning_of(Variable const& variable, std::size_t dimension, ArrayFile const* file) {
    DimensionMeaning meaning{.coordinate = variable.coordinate(dimension)};
    auto& coordinate = meaning.coordinate;
    if (file != nullptr && (!coordinate || !coordinate->type.is_number()))
        coordinate = auxiliary_along(variable, dimension, *file);
    auto const& name = variable.dimensions[dimension].name;
    auto const other_name = coordinate ? last_name(coordinate->path) : "";
    auto const consider = [&](Direction direction, bool is_guess) {
        if (meaning.direction == Direction::unknown) {
            meaning.direction = direction;
            meaning.is_guess = is_guess;
        }
    };
    if (coordinate)
        consider(direction_by_attributes(*coordinate), false);
    consider(look_up(lower_case(name), plain_names), false);
    consider(look_up(lower_case(other_name), plain_names), true);
    if (coordinate && is_among(lower_text(*coordinate, "units"), units_of_time))
        consider(Direction::time, true);
    consider(direction_called(name), true);
    consider(direction_called(other_name), true);
    meaning.is_longitude = coordinate && meaning.direction == Direction::x && counts_degrees_east(*coordinate);
    meaning.is_named = !says_nothing(name, variable.dimensions.size() - 1 - dimension);
    return meaning;
}

/// Programs often leave out the attribute that ties longitudes and latitudes to their data.
bool is_geolocation(Variable const& variable) {
    return look_up(lower_text(variable, "units"), units_of_axes) <= Direction::y ||
           look_up(lower_text(variable, "standard_name"), standard_names) <= Direction::y ||
           is_among(lower_case(last_name(variable.path)),
                    "lon lat lons lats longitude latitude lon2d lat2d nav_lon nav_lat xlong xlat");
}

} // namespace

std::vector<DimensionMeaning> meanings_of(Variable const& variable, ArrayFile const* file) {
    std::vector<DimensionMeaning> meanings;
    meanings.reserve(variable.dimensions.size());
    for (std::size_t i = 0; i < variable.dimensions.size(); ++i)
        meanings.push_back(meaning_of(variable, i, file));
    // Beside "lat", "eta" is not y, but a model's level.
    for (auto& guess : meanings)
        if (guess.is_guess && guess.direction != Direction::time && std::ranges::any_of(meanings, [&](auto const& it) {
                return !it.is_guess && it.direction == guess.direction;
            }))
            guess.direction = Direction::unknown;
    return meanings;
}

Direction direction_called(std::string const& name) {
    std::set<Direction> found{look_up(lower_case(name), plain_names)};
    for (auto const& part : parts_of_name(name))
        found.insert(look_up(part, parts_of_names));
    found.erase(Direction::unknown);
    return found.contains(Direction::time) ? Direction::time : found.size() == 1 ? *found.begin() : Direction::unknown;
}

std::set<std::string> auxiliary_paths(ArrayFile const& file, std::vector<ArrayFile::Entry> const& entries) {
    std::map<std::string, std::string> first_paths;
    for (auto const& entry : entries)
        for (auto const& path : entry.paths)
            first_paths[path] = entry.paths[0];

    std::set<std::string> auxiliary;
    std::set<std::string> geolocation;
    auto const note = [&](std::string const& name, std::string const& user) {
        auto const places = places_of(name, group_of(user));
        auto const place = std::ranges::find_if(places, [&](auto const& path) { return first_paths.contains(path); });
        if (place != places.end() && first_paths[*place] != user)
            auxiliary.insert(first_paths[*place]);
    };
    for (auto const& entry : entries) {
        auto const& path = entry.paths[0];
        auto const variable = file.open(path);
        if (!variable)
            continue;
        // In "area: cell_area" the first word is no variable, but in "crs: x y" it is.
        for (char const* list :
             {"coordinates", "bounds", "climatology", "edges", "cell_measures", "ancillary_variables"})
            for (auto const& name : words_of(variable->attribute(list).text, " \t\n,"))
                note(name, path);
        for (auto const& name : words_of(variable->attribute("grid_mapping").text, " :"))
            note(name, path);
        // xarray lists here the coordinates that belong to no variable.
        for (auto const& name : words_of(file.group_attribute(group_of(path), "coordinates").text))
            if (name == last_name(path))
                auxiliary.insert(path);
        // x(y, x) is a coordinate, though not that of a dimension.
        if (std::ranges::count(variable->dimensions, last_name(path), &Variable::Dimension::name) > 0)
            auxiliary.insert(path);
        if (is_geolocation(*variable))
            geolocation.insert(path);
    }
    // A lone array describes no other.
    if (std::ranges::count(entries, false, &ArrayFile::Entry::is_coordinate) > 1)
        auxiliary.merge(geolocation);
    return auxiliary;
}

std::string lower_text(Variable const& variable, char const* name) {
    std::string text;
    for (auto const& word : words_of(variable.attribute(name).text))
        text += join({text.empty() ? "" : " ", lower_case(word)});
    return text;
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
