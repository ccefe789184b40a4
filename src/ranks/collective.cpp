// Checks that the ranks make the same call, and reports the first line in which they differ.
#include <suri/ranks/collective.hpp>

#include <algorithm>
#include <charconv>

namespace suri::detail {
namespace {

/// Returns the line that holds character `at`.
std::string_view line_at(std::string_view text, std::size_t at) {
    auto const before = text.substr(0, at).rfind('\n');
    text.remove_prefix(before == std::string_view::npos ? 0 : before + 1);
    return text.empty() ? "nothing more" : text.substr(0, text.find('\n'));
}

[[noreturn]] void report_disagreement(Transport& ranks, std::string const& call) {
    auto const roots = text_from(ranks, call, 0);
    auto from_end = static_cast<std::uint64_t>(call == roots ? 0 : ranks.count - ranks.rank);
    ranks.combine(&from_end, 1, Transport::Merge::max);
    int const odd = ranks.count - static_cast<int>(from_end);
    auto const odds = text_from(ranks, call, odd);
    auto const at = static_cast<std::size_t>(std::ranges::mismatch(roots, odds).in1 - roots.begin());
    throw CommonError(join({"the ranks disagree: rank ", odd, " has ", line_at(odds, at), ", where rank 0 has ",
                            line_at(roots, at), "; all must make the same calls, with the same arguments"}));
}

} // namespace

std::string exactly(double number) {
    char text[32];
    return {text, std::to_chars(text, text + sizeof text, number).ptr};
}

bool agree(Transport& ranks, std::string const& call, std::uint64_t state) {
    std::uint64_t const hash = digest(call.data(), call.size(), digest(ranks.label.data(), ranks.label.size()));
    std::uint64_t ballot[ballot_words] = {hash, ~hash, state, ~state};
    auto& common = ranks.vote(ballot);
    if (ballot[ballot_leaver] != 0)
        ranks.stop(join({"rank ", ranks.count - static_cast<int>(ballot[ballot_leaver]),
                         " has ended, or has dropped its ranks, while rank ", ranks.rank, " waits for it in ",
                         line_at(call, 0)}));
    if (ballot[ballot_call] != ~ballot[ballot_call + 1])
        report_disagreement(common, join({call, "\na call on ", ranks.label.empty() ? "no grid" : ranks.label}));
    return ballot[ballot_state] == ~ballot[ballot_state + 1];
}

std::string text_from(Transport& ranks, std::string text, int from) {
    auto size = text.size();
    ranks.broadcast(&size, sizeof size, from);
    text.resize(size);
    ranks.broadcast(text.data(), static_cast<Index>(size), from);
    return text;
}

std::uint64_t largest_of_all(Shared<Transport> const& ranks, std::uint64_t word) {
    if (ranks)
        ranks->combine(&word, 1, Transport::Merge::max);
    return word;
}

void stop_because(Transport& ranks, char const* cause) {
    ranks.stop(join({"rank ", ranks.rank, ": ", cause}));
    std::terminate();
}

} // namespace suri::detail
