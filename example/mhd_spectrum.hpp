// The spectrum of the kinetic energy, which a host thread works out from a snapshot while the steps go on.
#pragma once

#include "common/stencil_run.hpp"

#include <complex>
#include <numbers>

namespace mhd {

/// Adds what each wavenumber along x, of either sign and from 0 up, gives to the mean of u² / 2.
inline void add_spectrum(suri::View<double const, 3> const& u, std::vector<double>& energies) {
    auto const [nx, ny, nz] = u.extents();
    auto const n = static_cast<double>(nx);
    std::vector<std::complex<double>> wave(static_cast<std::size_t>(nx));
    for (std::size_t k = 0; k < energies.size(); ++k) {
        for (std::size_t x = 0; x < wave.size(); ++x)
            wave[x] = std::polar(1 / n, -2 * std::numbers::pi * static_cast<double>(k * x) / n);
        double const share = (2 * k % wave.size() == 0 ? 0.5 : 1) / static_cast<double>(ny * nz);
        for (suri::Index row = 0; row < ny * nz; ++row) {
            double const* value = &u(0, row % ny, row / ny);
            std::complex<double> amplitude;
            for (auto const& phase : wave)
                amplitude += *value++ * phase;
            energies[k] += share * std::norm(amplitude);
        }
    }
}

/// Writes the wavenumbers up to 16 as the columns of a CSV file.
suri::io::Output spectrum_output(std::string const& path, auto const& u) {
    namespace io = suri::io;
    std::vector<std::string> columns(static_cast<std::size_t>(suri::min(extents(u.x)[0] / 2, 16) + 1), "k");
    for (std::size_t k = 0; k < columns.size(); ++k)
        columns[k] += std::to_string(k);
    return [u, series = io::Series(path, columns), modes = columns.size()](suri::Index, io::Background& background) {
        background.submit([u, series, modes, copy = io::snapshot_on_root(u)] {
            std::vector<double> energies(modes);
            for (int component = 0; component < 3 && !copy.box(u.x).empty(); ++component)
                add_spectrum(copy.view(u[component]), energies);
            series.add(copy.step(), copy.time(), energies);
        });
    };
}

} // namespace mhd
