// Other programs' files as NetCDF sees them: variables that have dimensions and attributes. Each format supplies this,
// and what the attributes mean is decided once, in cf.hpp.
#pragma once

#include "../files.hpp"
#include "number_type.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace suri::detail::input {

/// What the user should know about a read that has succeeded. The root prints them.
using Warnings = std::vector<std::string>;

/// Both its text and its numbers are empty if it is missing.
struct Attribute {
    std::string text{};
    std::vector<double> numbers{};
    NumberType type{};
};

/// The size of the hash table in HDF5's cache of chunks, which should be a prime.
inline constexpr std::size_t chunk_cache_slots = 1009;

/// The least recently used chunk goes first. At 1, chunks that were read only in part would stay beyond the limit.
inline constexpr float chunk_cache_preemption = 0;

/// A box of a variable's indices.
struct Hyperslab {
    std::vector<Index> start;
    std::vector<Index> count;

    Index size() const;
};

/// An array of numbers, whose dimensions are in the order of numpy's indices. It must end before its file does.
class Variable {
public:
    struct Dimension {
        Index size;
        std::string name{};
        Index chunk = 1; ///< how many indices are stored together
    };

    virtual ~Variable() = default;

    virtual Attribute attribute(char const* /*name*/) const { return {}; }

    /// The dimension's coordinate variable or dimension scale, or null.
    virtual std::unique_ptr<Variable> coordinate(std::size_t /*dimension*/) const { return nullptr; }

    /// Comes before `read`. It makes room to keep so many unpacked chunks, and throws if values within `used` cannot be
    /// had.
    virtual void prepare(Hyperslab const& /*used*/, Index /*chunks*/, Warnings& /*warnings*/) {}

    /// The numbers as they are stored. The last dimension is fastest in `values`.
    virtual void read(Hyperslab const& slab, double* values) const = 0;

    Hyperslab all() const;

    /// The room for so many chunks. Of a large chunk without filters, HDF5 reads only what is asked for if it has none.
    std::size_t cache_bytes(Index chunks) const;

    /// `dataset "bed"`, or `array` if the format has no names.
    std::string description() const;
    [[noreturn]] void refuse(Pieces cause) const;

    std::string file_name;
    std::string path; ///< within the file, with no slash before it
    NumberType type;
    std::vector<Dimension> dimensions;
    bool is_chunked = false;
    bool is_filtered = false;           ///< so that only whole chunks can be read
    bool fortran_order = false;         ///< whether the first dimension is fastest in the file
    std::optional<double> default_fill; ///< what marks unwritten values if there is no `_FillValue`
};

/// A file of named variables.
class ArrayFile {
public:
    struct Entry {
        std::vector<std::string> paths; ///< all that lead to it
        bool is_coordinate;             ///< of a dimension
    };

    virtual ~ArrayFile() = default;

    /// The variables that hold numbers. A symbolic link is only another name, so it counts only if it is `wanted`.
    virtual std::vector<Entry> list(std::string const& wanted) const = 0;

    /// Null if there is none. Its type is `none` if it holds anything but real numbers.
    virtual std::unique_ptr<Variable> open(std::string const& path) const = 0;

    /// The root group's path is empty.
    virtual Attribute group_attribute(std::string const& group, char const* name) const = 0;
};

/// "b" and "a" for "a/b".
std::string last_name(std::string const& path);
std::string group_of(std::string const& path);

/// "(3, 4)", as numpy prints it, or "(lat: 3, lon: 4)".
std::string shape_text(std::vector<Variable::Dimension> const& dimensions);

} // namespace suri::detail::input
