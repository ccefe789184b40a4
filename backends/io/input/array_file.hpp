#pragma once

#include <suri/core/integer.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace suri::detail {

/// An array of numbers in another program's file. Its axes are in the order of numpy's indices.
class ArrayFile {
public:
    struct Dimension {
        Index size;
        std::string name{};
        bool descends = false; ///< whether the file gives it coordinates, which fall
    };

    virtual ~ArrayFile() = default;

    /// The last axis is fastest in `values`.
    virtual void read(std::vector<Index> const& start, std::vector<Index> const& count, double* values) const = 0;

    std::string description = "array";
    std::vector<Dimension> dimensions;
};

/// "(3, 4)", as numpy prints it.
std::string shape_text(std::vector<ArrayFile::Dimension> const& dimensions);

inline constexpr std::string_view npy_magic = "\x93NUMPY";

std::unique_ptr<ArrayFile> open_npy(std::string const& path);

/// With no `dataset`, the one that has `name`, or else the only one that `fits` accepts. `need` says what that is.
std::unique_ptr<ArrayFile> open_hdf5_array(std::string const& path, std::string const& dataset, std::string const& name,
                                           std::string const& need, std::function<bool(ArrayFile const&)> const& fits);

} // namespace suri::detail
