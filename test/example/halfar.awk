# Spreads Halfar's dome for 25,000 years with plain loops, on points 40 km apart, and prints the mean error of its
# thickness against the exact solution. The scheme is that of example/equations/ice.hpp: dH/dt = div(D grad H), with
# D = gamma H^5 |grad H|^2 at the corners of the cells. By symmetry, only the quadrant x, y >= 0 is computed.

function abs(x) { return x < 0 ? -x : x }

function exact(t, r,    s, shape) {
    s = t / start
    shape = 1 - (r / (750e3 * s ^ (1 / 18))) ^ (4 / 3)
    return shape > 0 ? 3600 * s ^ (-1 / 9) * shape ^ (3 / 7) : 0
}

# The index of point (i, j), and of the corner above it along both axes. Both i and j start at -1.
function at(i, j) { return (j + 1) * row + i + 1 }

# Sets D, and returns its greatest value.
function find_diffusivity(    i, j, p, slope_x, slope_y, mean, greatest) {
    for (i = 0; i <= n; ++i) H[at(i, -1)] = H[at(i, 1)]
    for (j = -1; j <= n; ++j) H[at(-1, j)] = H[at(1, j)]
    for (j = -1; j < n; ++j)
        for (p = at(-1, j); p < at(n, j); ++p) {
            mean = (H[p] + H[p + 1] + H[p + row] + H[p + row + 1]) / 4
            slope_x = (H[p + 1] + H[p + row + 1] - H[p] - H[p + row]) / (2 * h)
            slope_y = (H[p + row] + H[p + row + 1] - H[p] - H[p + 1]) / (2 * h)
            D[p] = gamma * mean ^ 5 * (slope_x ^ 2 + slope_y ^ 2)
            if (D[p] > greatest) greatest = D[p]
        }
    return greatest
}

# The ice never reaches the points with i or j equal to n, which stay zero.
function advance(dt,    j, p, inflow) {
    for (j = 0; j < n; ++j)
        for (p = at(0, j); p < at(n, j); ++p) {
            inflow[p] = (D[p] + D[p - row]) * (H[p + 1] - H[p]) + (D[p - 1] + D[p - row - 1]) * (H[p - 1] - H[p])
            inflow[p] += (D[p] + D[p - 1]) * (H[p + row] - H[p]) + (D[p - row] + D[p - row - 1]) * (H[p - row] - H[p])
        }
    for (p in inflow) H[p] += dt * inflow[p] / (2 * h * h)
}

BEGIN {
    h = 40e3; n = 30; row = n + 2
    start = 422.45; end = start + 25000
    gamma = 2e-16 * (910 * 9.81) ^ 3 / 5
    for (j = 0; j <= n; ++j)
        for (i = 0; i <= n; ++i) H[at(i, j)] = exact(start, h * sqrt(i * i + j * j))
    for (t = start; t < end; t += dt) {
        dt = 0.12 * h * h / find_diffusivity()
        if (dt > end - t) dt = end - t
        advance(dt)
    }
    for (j = -n; j <= n; ++j)
        for (i = -n; i <= n; ++i) error += abs(H[at(abs(i), abs(j))] - exact(end, h * sqrt(i * i + j * j)))
    print error / (2 * n + 1) ^ 2
}
