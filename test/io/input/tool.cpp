// Suri's side of writers.py. Each line of standard input asks for one `read_array`, as words with tabs between them:
//
//     FILE  cells=4,3  [length=4,3  origin=0,0  on=face_x  inner=1  name=bed]  [dataset=z  at=time,17  ...]
//
// The field's region goes to out.npy. The answer is any warnings, then a line that is "ok" or the error.
#include <suri/io.hpp>

#include <cfenv>
#include <cstdio>
#include <iostream>
#include <map>
#include <sstream>

#include <unistd.h>

namespace {

namespace io = suri::io;
namespace st = suri::stencil;

using Words = std::vector<std::string>;

Words split(std::string const& text, char separator) {
    Words words;
    std::istringstream stream(text);
    for (std::string word; std::getline(stream, word, separator);)
        words.push_back(word);
    return words;
}

struct Request {
    explicit Request(std::string const& line) : path(split(line, '\t').at(0)) {
        for (auto const& word : split(line.substr(path.size()), '\t'))
            values[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }

    std::string text(char const* key, char const* otherwise = "") const {
        return values.contains(key) ? values.at(key) : otherwise;
    }

    Words list(char const* key, char const* otherwise = "") const { return split(text(key, otherwise), ','); }

    st::Axis axis(std::size_t i) const {
        return {.cells = std::stol(list("cells").at(i)),
                .length = std::stod(list("length", "1,1,1").at(i)),
                .origin = std::stod(list("origin", "0,0,0").at(i))};
    }

    std::string path;
    std::map<std::string, std::string> values;
};

io::FileDimension dimension(std::string const& word) {
    return word.find_first_not_of("-0123456789") == std::string::npos ? io::FileDimension(std::stol(word)) : word;
}

io::ReadOptions options_of(Request const& request) {
    io::ReadOptions options{
        .dataset = request.text("dataset"),
        .x_first = request.text("x_first") == "True",
        .interpolate = request.text("interpolate") == "True",
        .outside = request.text("outside") == "nan"       ? io::Outside::nan
                   : request.text("outside") == "nearest" ? io::Outside::nearest
                                                          : io::Outside::refuse,
        .raw = {.type = request.text("raw"),
                .byte_order = request.text("byte_order") == "big" ? std::endian::big : std::endian::little,
                .header_bytes = std::stol(request.text("header_bytes", "0")),
                .trailer_bytes = std::stol(request.text("trailer_bytes", "0"))}};
    auto const at = request.list("at");
    for (std::size_t i = 0; i < at.size(); i += 2)
        options.at.emplace_back(dimension(at[i]), std::stol(at.at(i + 1)));
    for (auto const& word : request.list("axes"))
        options.axes.push_back(dimension(word));
    for (auto const& word : request.list("raw_shape"))
        options.raw.shape.push_back(std::stol(word));
    return options;
}

void read_into(Request const& request, auto const& field) {
    auto const region = inner(field, std::stol(request.text("inner", "0")));
    std::feclearexcept(FE_ALL_EXCEPT);
    io::read_array(request.path, region, options_of(request));
    if (std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) != 0)
        std::puts("suri: a program with floating-point traps would have stopped");
    io::write_npy("out.npy", region);
}

void read_on(Request const& request, auto const&... axes) {
    auto const grid = st::make_grid<suri::AccDefault>(axes...);
    auto const name = request.text("name", "bed");
    if (request.text("on") == "face_x")
        read_into(request, st::make_field<double>(grid, name, st::face_x));
    else
        read_into(request, st::make_field<double>(grid, name));
}

void answer(Request const& request) {
    auto const rank = request.list("cells").size();
    if (rank == 1)
        read_on(request, request.axis(0));
    else if (rank == 2)
        read_on(request, request.axis(0), request.axis(1));
    else
        read_on(request, request.axis(0), request.axis(1), request.axis(2));
}

} // namespace

int main() {
    dup2(STDOUT_FILENO, STDERR_FILENO);
    for (std::string line; std::getline(std::cin, line); std::fflush(stdout)) {
        try {
            answer(Request(line));
            std::puts("ok");
        } catch (std::exception const& error) {
            std::puts(error.what());
        }
    }
}
