#pragma once

#include "plain.hpp"

namespace plain {

/// n² or n³ points, with room for one more and for ghosts on every side. Rows start on cache lines, and do not alias.
template <class T>
struct Block {
    static constexpr long line = 64 / sizeof(T);

    explicit Block(long cells, int axes = 3, long ghosts = 3)
        : n(cells), halo(ghosts), layers(axes == 3 ? n : 1), row((((n + 1 + 2 * halo) / line + 1) | 1) * line),
          plane(row * (n + 1 + 2 * halo)), first(line + halo * row + (axes == 3 ? halo * plane : 0)),
          values(line + plane * (axes == 3 ? n + 1 + 2 * halo : 1)) {}

    T* at(long i, long j, long k = 0) const { return values.data() + first + k * plane + j * row + i; }

    /// Sets the points below `n`, from their indices.
    void assign(auto function) const {
#pragma omp parallel for collapse(2)
        for (long k = 0; k < layers; ++k)
            for (long j = 0; j < n; ++j)
                for (long i = 0; i < n; ++i)
                    *at(i, j, k) = static_cast<T>(function(i, j, k));
    }

    /// Sets all points, from the positions of the centres of cells of width 1.
    void assign_with_ghosts(auto function) const {
        long const rim = layers > 1 ? halo : 0;
        for (long k = -rim; k < layers + rim; ++k)
            for (long j = -halo; j < n + halo; ++j)
                for (long i = -halo; i < n + halo; ++i)
                    *at(i, j, k) = static_cast<T>(function(Cube<T>::centre(i), Cube<T>::centre(j), Cube<T>::centre(k)));
    }

    std::vector<T> cells() const {
        std::vector<T> all;
        for (long k = 0; k < layers; ++k)
            for (long j = 0; j < n; ++j)
                all.insert(all.end(), at(0, j, k), at(n, j, k));
        return all;
    }

    /// Sets layer `to` across `axis` to `sign` times layer `from`, ghosts of the other axes included.
    void copy_layer(int axis, long to, long from, T sign = 1) const {
        long const pitch = axis == 0 ? 1 : axis == 1 ? row : plane;
        long const inner = axis == 0 ? row : 1;
        long const outer = axis == 2 ? row : plane;
        long const rim = layers > 1 ? halo : 0;
#pragma omp parallel for
        for (long b = -rim; b < layers + rim; ++b)
            for (long a = -halo; a < n + halo; ++a)
                at(0, 0)[to * pitch + b * outer + a * inner] = sign * at(0, 0)[from * pitch + b * outer + a * inner];
    }

    /// Mirrors two layers in all walls: evenly, except that points on the faces across `face_axis` are odd there.
    void mirror(int face_axis = -1) const {
        for (int axis = 0; axis < (layers > 1 ? 3 : 2); ++axis) {
            for (long depth = 1; depth <= 2; ++depth) {
                copy_layer(axis, -depth, axis == face_axis ? depth : depth - 1, axis == face_axis ? -1 : 1);
                copy_layer(axis, axis == face_axis ? n + depth : n - 1 + depth, n - depth, axis == face_axis ? -1 : 1);
            }
        }
    }

    void wrap() const {
        for (int axis = 0; axis < 3; ++axis) {
            for (long depth = 1; depth <= halo; ++depth) {
                copy_layer(axis, -depth, n - depth);
                copy_layer(axis, n - 1 + depth, depth - 1);
            }
        }
    }

    long n;
    long halo;
    long layers;
    long row;
    long plane;
    long first;
    Array<T> values;
};

/// Between 1 and 2, at the centre of a cell of width 1.
inline double ripple_at(long i, long j, long k) {
    return ripple(static_cast<double>(i) + 0.5, static_cast<double>(j) + 0.5, static_cast<double>(k) + 0.5);
}

} // namespace plain
