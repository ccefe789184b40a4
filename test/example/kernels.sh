#!/usr/bin/env bash
# kernels.sh FOLDER BACKEND...: each example of the portability layer, on each backend, against a known answer.
set -euo pipefail
folder=$1
shift
# shellcheck source=test/example/results.sh
source "$(dirname "$0")/results.sh"

# Results that cannot be printed are a failure, also where SIGPIPE is ignored.
exec 3> >(:) 4>/dev/full
wait $!
for sink in 3 4; do
    for option in --json --help; do
        if message=$(trap '' PIPE && "$folder/vector_add" --size 9 $option 2>&1 1>&$sink); then fail "lost $option"; fi
        [[ $message == *'standard output'* ]] || fail "$option: $message"
    done
done

for backend in "$@"; do
    run vector_add --size 1001 --steps 2
    near sum '1001^2 / 2' 0

    for size in 1 203; do
        run dgemm --size $size --steps 1
        near relative_error 0 1e-14
    done

    run histogram --size 50001 --steps 2
    near counted 50001 0
    near within_one_sigma 0.682689 0.008
    near within_one_sigma "${first_share:=$(value within_one_sigma)}" 0

    run monte_carlo_pi --size 100000 --steps 2
    near pi 3.141593 0.015
    near pi "${first_pi:=$(value pi)}" 0

    # 2 J1(0.2), times the linear weights' sinc^2(pi / 24).
    run charge_deposit --size 24 --steps 2
    near mean_density 1 1e-13
    near amplitude '0.1990017 * 0.994301' 0.003

    run diffusion3d --size 12 --steps 3
    near heat_drift 0 1e-13
done
