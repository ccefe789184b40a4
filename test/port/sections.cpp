// The overlap of strided sections, against a comparison of all their elements.
#include <suri/port/section.hpp>

#include <support/catch.hpp>

#include <random>
#include <set>

using namespace suri;
using namespace suri::detail::port;

namespace {

Section random_section(std::mt19937& random) {
    auto const number = [&](Index least, Index greatest) {
        return least + static_cast<Index>(random() % static_cast<unsigned>(greatest - least + 1));
    };
    constexpr Index pitches[] = {0, 1, 1, 2, 7, 7, 8, 42};
    Section section{.address = 8 * number(1000, 1060), .element_bytes = 8};
    for (int axis = 0; axis < 4; ++axis) {
        section.extents[axis] = number(1, 3);
        section.pitches[axis] = 8 * pitches[number(0, 7)] * (number(0, 4) == 0 ? -1 : 1);
    }
    return section;
}

std::set<Index> bytes_in(Section const& section) {
    std::set<Index> bytes;
    for_elements(section, [&](Indices const& /*at*/, Index address) {
        for (Index byte = 0; byte < section.element_bytes; ++byte)
            bytes.insert(address + byte);
    });
    return bytes;
}

} // namespace

TEST_CASE("sections overlap exactly if they share an element, and no pair leads by more than the bound") {
    std::mt19937 random(1);
    int overlapping = 0;
    int sharp = 0;
    for (int trial = 0; trial < 3000; ++trial) {
        auto const a = random_section(random);
        auto const b = random_section(random);
        std::optional<Vec<3>> lead;
        for_elements(a, [&](Indices const& s, Index in_a) {
            for_elements(b, [&](Indices const& t, Index in_b) {
                if (auto const own = detail::with_rank<3>(s - t); in_a == in_b)
                    lead = max(own, lead.value_or(own));
            });
        });
        REQUIRE(overlap(a, b) == lead.has_value());
        auto const bound = greatest_lead(a, b);
        REQUIRE(bound.has_value() == lead.has_value());
        if (lead && bound) {
            REQUIRE(max(*lead, *bound) == *bound);
            ++overlapping;
            sharp += *lead == *bound ? 1 : 0;
        }
    }
    CHECK(overlapping > 300);
    CHECK(2 * sharp > overlapping);
}

TEST_CASE("a section's runs hold the same bytes, and a section that is one to one repeats none") {
    std::mt19937 random(2);
    for (int trial = 0; trial < 500; ++trial) {
        auto const section = random_section(random);
        auto const bytes = bytes_in(section);
        REQUIRE(bytes_in(section.as_runs()) == bytes);
        REQUIRE(section.first() == *bytes.begin());
        REQUIRE(section.last() == *bytes.rbegin() + 1);
        if (section.is_one_to_one())
            REQUIRE(std::ssize(bytes) == 8 * product(section.extents));
    }
}
