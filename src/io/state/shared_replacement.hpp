// Writes a file in parallel, with each rank writing its own part of dense arrays.
#pragma once

#include "contents.hpp"

#include <bit>
#include <optional>

namespace suri::detail {

static_assert(std::endian::native == std::endian::little, "values are written as they lie in memory");

/// The root makes a temporary file, and tells all ranks its name. All ranks call each member function.
class SharedReplacement {
public:
    SharedReplacement(Shared<Transport> const& ranks, std::string const& path);

    std::string const& path() const { return path_; }
    std::string const& name() const { return name_; }
    Shared<Transport> const& ranks() const { return ranks_; }

    /// Calls `work` on the root only.
    void on_file(std::function<void(OpenFile const&)> const& work) const;

    /// Writes each array at its offset, and returns this rank's partial checksums.
    std::vector<std::uint64_t> write(std::vector<Dataset> const& datasets, std::vector<Index> const& offsets) const;

    void commit();

private:
    Shared<Transport> ranks_;
    std::string path_;
    std::string name_;
    std::unique_ptr<FileReplacement> replacement_;
};

} // namespace suri::detail
