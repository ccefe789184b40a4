// Files into which every rank writes its own part of dense arrays.
#pragma once

#include "contents.hpp"

#include <bit>
#include <optional>

namespace suri::detail {

static_assert(std::endian::native == std::endian::little, "values are written as they lie in memory");

/// The root's draft of a file, whose name all ranks know. All of them call each function.
class SharedDraft {
public:
    SharedDraft(Shared<Transport> const& ranks, std::string const& path);

    std::string const& path() const { return path_; }
    std::string const& name() const { return name_; }
    Shared<Transport> const& ranks() const { return ranks_; }

    /// Only the root works.
    void on_file(std::function<void(OpenFile const&)> const& work) const;

    /// Writes each array at its offset, and returns this rank's shares of their checksums.
    std::vector<std::uint64_t> write(std::vector<Dataset> const& datasets, std::vector<Index> const& offsets) const;

    void commit();

private:
    Shared<Transport> ranks_;
    std::string path_;
    std::string name_;
    std::unique_ptr<Draft> draft_;
};

} // namespace suri::detail
