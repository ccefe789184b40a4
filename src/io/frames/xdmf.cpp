// Each location is a separate mesh whose points carry the values, so that no reader has to guess at staggering. A mesh
// lists its coordinates, since readers disagree on the order of the axes in an origin and a spacing.
#include "xdmf.hpp"

#include <suri/io/number.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail {
namespace {

constexpr std::string_view header_mark = R"(<Information Name="suri frame series" Value=")";
constexpr std::string_view first_release_mark = R"(<Information Name="suri frames" Value=")";
constexpr std::string_view entry_mark = "<!-- frame ";

std::string xml_text(std::string_view text) {
    std::string xml;
    for (char const c : printable_name(text))
        xml += std::string_view("<>&\"'").find(c) == std::string_view::npos ? std::string(1, c)
                                                                            : join({"&#", int{c}, ";"});
    return xml;
}

std::string data_item(std::string const& dimensions, ElementType type, std::string const& source) {
    constexpr char const* kinds[] = {"Float", "Float", "Int", "UChar"};
    return join({R"(<DataItem Format="HDF" Dimensions=")", dimensions, R"(" NumberType=")",
                 kinds[static_cast<int>(type)], R"(" Precision=")", bytes_of(type), "\">", source, "</DataItem>"});
}

std::string mesh(Dataset const& first, Contents const& contents, std::string const& file, std::string const& time) {
    auto const ndims = static_cast<int>(contents.axes.size());
    auto const shape = join({first.points[2], " ", first.points[1], " ", first.points[0]});
    auto xml = join({R"(   <Grid Name=")", mesh_name(first, ndims), "\" GridType=\"Uniform\">\n", time,
                     R"(    <Topology TopologyType="3DRectMesh" Dimensions=")", shape, "\"/>\n",
                     "    <Geometry GeometryType=\"VXVYVZ\">\n"});
    for (int axis = 0; axis < 3; ++axis) {
        auto const path = path_in_file(Dataset::Kind::coordinates, coordinates_name(first, ndims, axis));
        xml +=
            join({"     ", data_item(join({first.points[axis]}), ElementType::float64, join({file, ":", path})), "\n"});
    }
    xml += "    </Geometry>\n";
    for (auto const& field : contents.datasets)
        if (field.kind == Dataset::Kind::field && mesh_name(field, ndims) == mesh_name(first, ndims))
            xml += join({R"(    <Attribute Name=")", xml_text(field.name), R"(" AttributeType="Scalar" Center="Node">)",
                         data_item(shape, field.type, join({file, ":", path_in_file(field.kind, field.name)})),
                         "</Attribute>\n"});
    return xml + "   </Grid>\n";
}

std::string collection(std::string const& name, char const* type, std::string const& members) {
    return join({R"(   <Grid Name=")", name, R"(" GridType="Collection" CollectionType=")", type, "\">\n", members,
                 "   </Grid>\n"});
}

/// Reads numbers that each end in a blank or a quote.
class IndexReader {
public:
    IndexReader(std::string_view text, std::string const& path) : text_(text), rest_(text), path_(path) {}

    Index offset() const { return std::ssize(text_) - std::ssize(rest_); }
    std::string_view rest() const { return rest_; }

    /// Returns whether the mark was found.
    bool skip_past(std::string_view entry) {
        auto const at = rest_.find(entry);
        rest_.remove_prefix(at == std::string_view::npos ? 0 : at + entry.size());
        return at != std::string_view::npos;
    }

    template <class Number>
    Number take() {
        Number number{};
        auto const [end, error] = read_number(rest_, number);
        rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
        require(error == std::errc{} && (rest_.starts_with(' ') || rest_.starts_with('"')));
        rest_.remove_prefix(rest_.starts_with(' ') ? 1 : 0);
        return number;
    }

    Index take_count() {
        auto const count = take<Index>();
        require(count >= 0 && count <= overflow / 2);
        return count;
    }

    void add(FrameList& list, FrameEntry const& entry) const {
        require(list.frames.empty() || entry.number > list.frames.back().number);
        add_frame(list, entry);
    }

    void require(bool holds) const {
        if (!holds)
            cannot_write(path_,
                         {"it is there, but is not an index of Suri's frames; remove it, or choose another name"});
    }

private:
    std::string_view text_;
    std::string_view rest_;
    std::string const& path_;
};

/// In the first release's format, the header lists each frame's count and time, but not the grid's step.
FrameList parse_first_release(IndexReader& reader) {
    FrameList list;
    list.layout = reader.take<std::uint64_t>();
    while (!reader.rest().starts_with('"')) {
        Index const count = reader.take_count();
        reader.add(list, {count, count, overflow / 2, reader.take<double>()});
    }
    return list;
}

} // namespace

void add_frame(FrameList& list, FrameEntry entry) {
    auto const* const last = list.frames.empty() ? nullptr : &list.frames.back();
    entry.time_has_risen =
        std::isfinite(entry.time) && (last == nullptr || (last->time_has_risen && entry.time > last->time));
    list.frames.push_back(entry);
}

FrameList parse_frame_list(std::string_view text, std::string const& path) {
    FrameList list;
    if (text.empty())
        return list;
    IndexReader reader(text, path);
    if (!reader.skip_past(header_mark)) {
        reader.require(reader.skip_past(first_release_mark));
        return parse_first_release(reader);
    }
    list.layout = reader.take<std::uint64_t>();
    list.shows_times = reader.rest().starts_with("time");
    auto const header = xdmf_header(list);
    list.header_end = std::ssize(header);
    // Each entry ends in an XML comment, so an entry that has its comment is complete.
    while (reader.skip_past(entry_mark) && reader.rest().find("-->") != std::string_view::npos) {
        FrameEntry entry{reader.take_count(), reader.take_count(), reader.take_count(), reader.take<double>()};
        reader.skip_past("-->");
        entry.end = reader.offset();
        reader.add(list, entry);
    }
    // If another program has reformatted the index, the next frame writes all of it anew.
    list.header_end = text.starts_with(header) ? list.header_end : 0;
    list.is_unfinished = list.header_end > 0 && text.substr(static_cast<std::size_t>(list.end())) != xdmf_footer;
    return list;
}

std::string frame_file_name(std::string const& stem, Index number) {
    auto const digits = std::to_string(number);
    return join({stem, ".", std::string(6 - std::min<std::size_t>(digits.size(), 6), '0'), digits, ".h5"});
}

std::string xdmf_header(FrameList const& list) {
    return join({"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"2.0\">\n ", header_mark,
                 std::to_string(list.layout), list.shows_times ? " time" : " step", "\"/>\n <Domain>\n",
                 R"(  <Grid Name="frames" GridType="Collection" CollectionType="Temporal">)"});
}

std::string xdmf_entry(FrameList const& list, FrameEntry const& entry, std::string const& stem,
                       Contents const& contents) {
    auto const name_of = [&](Dataset const* field) {
        return mesh_name(*field, static_cast<int>(contents.axes.size()));
    };
    std::vector<Dataset const*> firsts; // This gets the first field of each mesh.
    for (auto const& field : contents.datasets)
        if (field.kind == Dataset::Kind::field && field.bytes() > 0 &&
            std::ranges::count(firsts, name_of(&field), name_of) == 0)
            firsts.push_back(&field);
    auto const time = join(
        {R"(    <Time Value=")", exactly(list.shows_times ? entry.time : static_cast<double>(entry.number)), "\"/>\n"});
    auto const file = frame_file_name(stem, entry.number);
    auto xml = firsts.size() == 1 ? mesh(*firsts[0], contents, file, time) : "";
    if (firsts.size() > 1) {
        // VTK adds numbers to meshes that share a name. Wrapping each mesh in a collection keeps its name the same in
        // all frames.
        for (auto const* first : firsts)
            xml += collection(name_of(first), "Temporal", mesh(*first, contents, file, time));
        xml = collection("frame", "Spatial", time + xml);
    }
    return join({"\n", xml, "   ", entry_mark, entry.number, " ", entry.count, " ", entry.step, " ",
                 exactly(entry.time), " -->"});
}

} // namespace suri::detail
