// Lists the arrays that a kernel takes from memory, so that a CPU can fetch their rows while it computes on others.
#pragma once

#include "cpu_rows.hpp"

#include <algorithm>

namespace suri::detail::solver {

/// The row (j, k) of a kernel is the first to touch the row (j, k + `planes_ahead`) of the array.
struct Stream {
    Array array;
    Index planes_ahead = 0;
};

using Streams = std::vector<Stream>;

/// A table is small, and stays in cache.
inline void add_matrix(Streams& streams, Matrix const& matrix, std::initializer_list<double*> arrays, Index ahead = 0) {
    for (double* const data : arrays)
        if (data != nullptr && !matrix.is_table())
            streams.push_back({{data, matrix.pitches}, ahead});
}

inline Streams streams_of_product(Matrix const& matrix, Reading reading, Array const& z, double* own_entry) {
    Index const ahead = matrix.dimensions == 3 ? 1 : 0;
    auto const& [x, y, along_z] = matrix.conductances;
    Streams streams{{z, ahead}};
    add_matrix(streams, matrix, {own_entry, x[0], y[0]});
    add_matrix(streams, matrix, {along_z[0]}, reading == Reading::plain ? 0 : ahead);
    if (reading != Reading::symmetric)
        add_matrix(streams, matrix, {x[1], y[1], along_z[1]});
    return streams;
}

/// The other kernels are rare, or are bound by their arithmetic.
template <SolverKernel K>
Streams streams_of(K const& kernel) {
    Streams streams;
    if constexpr (std::same_as<K, Combine>) {
        streams = {{kernel.to}, {kernel.x}, {kernel.y}};
    } else if constexpr (std::same_as<K, Dot>) {
        streams = {{kernel.x}, {kernel.y}};
    } else if constexpr (std::same_as<K, Multiply>) {
        streams = streams_of_product(kernel.matrix, kernel.reading, kernel.from, kernel.matrix.diagonal);
        streams.push_back({kernel.to});
    } else if constexpr (std::same_as<K, Relax> || std::same_as<K, Restrict>) {
        auto const& matrix = kernel.matrix;
        streams = streams_of_product(matrix, kernel.reading, kernel.z,
                                     std::same_as<K, Relax> ? matrix.inverse : matrix.diagonal);
        streams.push_back({kernel.b});
    } else if constexpr (std::same_as<K, Prolong> || std::same_as<K, ShiftActive>) {
        streams = {{kernel.z}};
        add_matrix(streams, kernel.matrix, {kernel.matrix.inverse});
    }
    return streams;
}

} // namespace suri::detail::solver
