// Presents other programs' files in NetCDF's terms, as variables that have dimensions and attributes. Each format
// implements this interface, and cf.hpp decides for all formats what the attributes mean.
#pragma once

#include "../files/files.hpp"
#include "number_type.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace suri::detail::input {

/// Collects what the user should know about a read that has succeeded. The root prints the warnings.
using Warnings = std::vector<std::string>;

/// A missing attribute has an empty text and no numbers.
struct Attribute {
    std::string text{};
    std::vector<double> numbers{};
    NumberType type{};
};

/// The hash table of HDF5's chunk cache has this size, which should be a prime.
inline constexpr std::size_t chunk_cache_slots = 1009;

/// At 0, the least recently used chunk is evicted first. At 1, partly read chunks would stay beyond the cache's limit.
inline constexpr float chunk_cache_preemption = 0;

/// Describes a box of a variable's indices.
struct Hyperslab {
    std::vector<Index> start;
    std::vector<Index> count;

    Index size() const;
};

/// Represents an array of numbers, with its dimensions in numpy's order. It must be destroyed before its file is.
class Variable {
public:
    struct Dimension {
        Index size;
        std::string name{};
        Index chunk = 1; ///< So many indices are stored together.
    };

    virtual ~Variable() = default;

    virtual Attribute attribute(char const* /*name*/) const { return {}; }

    /// Returns the dimension's coordinate variable or dimension scale, or null.
    virtual std::unique_ptr<Variable> coordinate(std::size_t /*dimension*/) const { return nullptr; }

    /// Must be called before `read`. It makes room to cache `chunks` unpacked chunks, and throws if values within
    /// `used` cannot be read.
    virtual void prepare(Hyperslab const& /*used*/, Index /*chunks*/, Warnings& /*warnings*/) {}

    /// Reads the numbers as they are stored, without decoding them. The last dimension is fastest in `values`.
    virtual void read(Hyperslab const& hyperslab, double* values) const = 0;

    Hyperslab all() const;

    /// Returns the cache size for so many chunks. Large chunks without filters are not cached, since HDF5 then reads
    /// only the values that are asked for.
    std::size_t cache_bytes(Index chunks) const;

    /// Returns `dataset "bed"`, or `array` if the format has no names.
    std::string description() const;
    [[noreturn]] void refuse(Pieces cause) const;

    std::string file_name;
    std::string path; ///< This is the path within the file, with no leading slash.
    NumberType type;
    std::vector<Dimension> dimensions;
    bool is_chunked = false;
    bool is_filtered = false;           ///< With a filter, only whole chunks can be read.
    bool fortran_order = false;         ///< If set, the first dimension is fastest in the file.
    std::optional<double> default_fill; ///< This value marks unwritten values if there is no `_FillValue`.
};

/// Represents a file of named variables.
class ArrayFile {
public:
    struct Entry {
        std::vector<std::string> paths; ///< These are all the paths that lead to the variable.
        bool is_coordinate;             ///< The variable is the coordinate variable of a dimension.
    };

    virtual ~ArrayFile() = default;

    /// Lists the variables that hold numbers. A soft link is only another name, so it is listed only if it is `wanted`.
    virtual std::vector<Entry> list(std::string const& wanted) const = 0;

    /// Returns null if there is no such variable. The variable's type is `none` unless it holds real numbers.
    virtual std::unique_ptr<Variable> open(std::string const& path) const = 0;

    /// The root group's path is empty.
    virtual Attribute group_attribute(std::string const& group, char const* name) const = 0;
};

/// For "a/b", these return "b" and "a".
std::string last_name(std::string const& path);
std::string group_of(std::string const& path);

/// Returns "(3, 4)", as numpy prints it, or "(lat: 3, lon: 4)".
std::string shape_text(std::vector<Variable::Dimension> const& dimensions);

} // namespace suri::detail::input
