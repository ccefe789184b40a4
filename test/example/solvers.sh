#!/usr/bin/env bash
# solvers.sh FOLDER BACKEND...: a few steps of each solver give on each backend what they give on the first.
set -euo pipefail
folder=$1
shift
backends=("$@")
# shellcheck source=test/example/results.sh
source "$(dirname "$0")/results.sh"

# agree KEY TOLERANCE EXAMPLE ARGUMENT...
agree() {
    local first=
    for backend in "${backends[@]}"; do
        run "${@:3}"
        : "${first:=$(value "$1")}"
        [[ $first != 0 ]] || fail "$3 has no $1 to compare"
        near "$1" "$first" "$first * $2"
    done
}

agree loudest 1e-5 acoustic3d --size 12 --steps 14
agree residual 1e-10 stokes2d --size 13 --steps 5
agree residual 1e-10 stokes3d --size 7 --steps 3
agree thickest 1e-10 shallow_ice --size 14 --steps 6
agree vrms 1e-10 convection --size 4 --steps 1
agree peak 1e-10 porosity_waves --size 10 --steps 2
agree urms 1e-10 mhd --size 7 --steps 2
agree densest 1e-10 euler --size 10 --steps 2
agree fastest 1e-5 elastic --size 9 --steps 20
agree fastest 1e-10 lattice_boltzmann --size 6 --steps 3
agree u_min 1e-8 cavity --size 6 --steps 2
agree dissipation 1e-8 taylor_green --size 5 --steps 1
agree misfit_ratio 1e-8 ice_inversion --size 8 --steps 2 --iterations 1
agree misfit_ratio 1e-8 waveform_inversion --size 6 --steps 4 --iterations 1
if [[ -x $folder/bssn ]]; then agree hamiltonian 1e-10 bssn --size 6 --steps 2; fi
