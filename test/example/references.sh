#!/usr/bin/env bash
# references.sh FOLDER BACKEND: each solver against a published or exact answer. docs/solvers.md names their sources.
set -euo pipefail
folder=$1 backend=$2
# shellcheck source=test/example/results.sh
source "$(dirname "$0")/results.sh"

# relative KEY EXPECTED TOLERANCE
relative() {
    near "$1" "$2" "$2 * $3"
}

run stokes2d --reference
near iterations 1500 0
near pressure_sample 1.095684142307686 1e-12

run shallow_ice --reference
relative dome_height 2283.425 6e-4
# The mean error is a property of the scheme, which nobody has published. So a separate program computes it on the
# coarse grid, and halving the spacing must at least halve it.
coarse_error=$(awk -f "$(dirname "$0")/halfar.awk")
relative coarse_mean_error "$coarse_error" 2e-3
near mean_error 0 "$coarse_error / 2"
near volume_drift 0 1e-13

run mhd --reference
relative urms 0.25806 2e-4
relative ekin 0.11544 2e-4
relative mean_entropy -0.087667 2e-4
relative late_urms 0.64068 2e-4
relative late_ekin 0.71884 2e-4
relative late_mean_entropy -0.22473 2e-4
near alfven_order 6 0.5
near alfven_heating_order 6 0.5

run acoustic3d --reference
near trace_error 0 0.03

run convection --reference
relative nusselt 4.884409 0.005
relative vrms 42.864947 0.005

run porosity_waves --reference
near wave_error 0 0.01
near melt_drift 0 1e-4

run euler --reference
relative star_pressure 0.30313017805 5e-5
relative star_velocity 0.92745262005 5e-5
relative left_density 0.42631942818 5e-5
relative right_density 0.26557371171 5e-5
near order 5 0.05

# At Poisson's ratio 1/4, the square of the Rayleigh speed is 2 - 2 / sqrt(3) times that of the shear speed.
run elastic --reference
relative rayleigh_speed 'sqrt(2 - 2 / sqrt(3))' 2e-4
near reflection 0 4e-5
# The layers may add 30%. Their points alone add 9%: 8 memories on 59,200 cells, against 5 whole fields.
near layer_memory 0.195 0.105

run lattice_boltzmann --reference
near profile_error 0 1e-11
near mass_drift 0 1e-11

run cavity --reference
relative u_min -0.3885698 0.005
relative v_max 0.3769447 0.005
relative v_min -0.5270771 0.005

# The energy starts at 1/8. The tolerances are shares of what has been lost since.
run taylor_green --reference
near time 3 1e-12
near energy_at_1 0.124515267 '(0.125 - 0.124515267) * 1e-4'
near energy 0.123023879 '(0.125 - 0.123023879) * 1e-3'

run ice_inversion --reference
near gradient_error 0 1e-6
near misfit_ratio 0 0.01
near error_ratio 0 0.3

run waveform_inversion --size 64 --steps 480 --iterations 25
near gradient_error 0 1e-6
near misfit_ratio 0 0.01
near error_ratio 0 0.4

run stokes3d --size 32 --steps 600
near residual 0 1e-5
relative strain_rate_inside 1.25 0.03
