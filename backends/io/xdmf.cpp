// Each location is a mesh of its own, whose points carry the values, so that no reader has to guess at staggering. It
// lists their coordinates, since readers differ on the order of the axes in an origin and a spacing.
#include "xdmf.hpp"

#include <suri/io/number.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail {
namespace {

constexpr std::string_view list_mark = R"(<Information Name="suri frames" Value=")";

/// The bytes of the first character, if it is UTF-8 that XML allows, and otherwise 0.
std::size_t character_bytes(std::string_view text) {
    auto const first = static_cast<unsigned char>(text[0]);
    if (first < 0x80)
        return first >= ' ' ? 1 : 0;
    std::size_t const bytes = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    if (first < 0xc0 || first > 0xf4 || text.size() < bytes)
        return 0;
    unsigned code = first & 0x7fU >> bytes;
    for (char const c : text.substr(1, bytes - 1)) {
        if ((static_cast<unsigned char>(c) & 0xc0U) != 0x80)
            return 0;
        code = code << 6U | (static_cast<unsigned char>(c) & 0x3fU);
    }
    constexpr unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    bool const barred = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return code < least[bytes] || barred ? 0 : bytes;
}

/// Bytes that XML cannot hold become `%XX`.
std::string xml_text(std::string_view text) {
    std::string xml = text.empty() ? "%" : "";
    while (!text.empty()) {
        auto const bytes = character_bytes(text);
        if (bytes == 0)
            xml += escaped_name(text.substr(0, 1));
        else if (std::string_view("<>&\"'").find(text[0]) != std::string_view::npos)
            xml += join({"&#", int{text[0]}, ";"});
        else
            xml += text.substr(0, bytes);
        text.remove_prefix(std::max<std::size_t>(bytes, 1));
    }
    return xml;
}

std::string data_item(std::string const& dimensions, ElementType type, std::string const& source) {
    constexpr char const* kinds[] = {"Float", "Float", "Int", "UChar"};
    return join({R"(<DataItem Format="HDF" Dimensions=")", dimensions, R"(" NumberType=")",
                 kinds[static_cast<int>(type)], R"(" Precision=")", bytes_of(type), "\">", source, "</DataItem>"});
}

std::string mesh(Dataset const& first, Contents const& contents, std::string const& file, double time) {
    auto const rank = static_cast<int>(contents.axes.size());
    auto const shape = join({first.points[2], " ", first.points[1], " ", first.points[0]});
    auto xml = join({R"(   <Grid Name=")", location_name(first.location, rank), "\" GridType=\"Uniform\">\n",
                     R"(    <Time Value=")", exactly(time), "\"/>\n",
                     R"(    <Topology TopologyType="3DRectMesh" Dimensions=")", shape, "\"/>\n",
                     "    <Geometry GeometryType=\"VXVYVZ\">\n"});
    for (int axis = 0; axis < 3; ++axis) {
        auto const path = path_in_file(Dataset::Kind::coordinates, coordinates_name(first.location, rank, axis));
        xml +=
            join({"     ", data_item(join({first.points[axis]}), ElementType::float64, join({file, ":", path})), "\n"});
    }
    xml += "    </Geometry>\n";
    for (auto const& field : contents.datasets)
        if (field.kind == Dataset::Kind::field && field.location == first.location)
            xml += join({R"(    <Attribute Name=")", xml_text(field.name), R"(" AttributeType="Scalar" Center="Node">)",
                         data_item(shape, field.type, join({file, ":", path_in_file(field.kind, field.name)})),
                         "</Attribute>\n"});
    return xml + "   </Grid>\n";
}

} // namespace

FrameList parse_frame_list(std::string_view text, std::string const& path) {
    FrameList list;
    if (text.empty())
        return list;
    auto const refuse = [&] {
        cannot_write(path, {"it is there, but is not an index of Suri's frames; remove it, or choose another name"});
    };
    auto const start = text.find(list_mark);
    if (start == std::string_view::npos)
        refuse();
    text.remove_prefix(start + list_mark.size());
    auto const take = [&](auto& number) {
        auto const [end, error] = read_number(text, number);
        text.remove_prefix(static_cast<std::size_t>(end - text.data()));
        if (error != std::errc{} || !(text.starts_with(' ') || text.starts_with('"')))
            refuse();
        text.remove_prefix(text.starts_with(' ') ? 1 : 0);
    };
    take(list.layout);
    while (!text.starts_with('"')) {
        FrameMark frame{};
        take(frame.step);
        take(frame.time);
        if (frame.step <= (list.frames.empty() ? -1 : list.frames.back().step))
            refuse();
        list.frames.push_back(frame);
    }
    return list;
}

std::string frame_file_name(std::string const& stem, Index step) {
    auto const digits = std::to_string(step);
    return join({stem, ".", std::string(6 - std::min<std::size_t>(digits.size(), 6), '0'), digits, ".h5"});
}

std::string coordinates_name(stencil::Location location, int rank, int axis) {
    return join({location_name(location, rank), ".", axis_name(axis)});
}

std::string xdmf_index(FrameList const& list, std::string const& stem, Contents const& contents) {
    auto xml = join({"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"2.0\">\n ", list_mark,
                     std::to_string(list.layout)});
    bool time_rises = true;
    for (std::size_t i = 0; i < list.frames.size(); ++i) {
        auto const [step, time] = list.frames[i];
        xml += join({" ", step, " ", exactly(time)});
        time_rises &= std::isfinite(time) && (i == 0 || time > list.frames[i - 1].time);
    }
    xml += "\"/>\n <Domain>\n";

    std::vector<stencil::Location> done;
    for (auto const& field : contents.datasets) {
        if (field.kind != Dataset::Kind::field || field.bytes() == 0 || std::ranges::count(done, field.location) > 0)
            continue;
        done.push_back(field.location);
        xml += join({R"(  <Grid Name=")", location_name(field.location, static_cast<int>(contents.axes.size())),
                     "\" GridType=\"Collection\" CollectionType=\"Temporal\">\n"});
        for (auto const& [step, time] : list.frames)
            xml += mesh(field, contents, frame_file_name(stem, step), time_rises ? time : static_cast<double>(step));
        xml += "  </Grid>\n";
    }
    return xml + " </Domain>\n</Xdmf>\n";
}

} // namespace suri::detail
