#!/usr/bin/env bash
# long_runs.sh FOLDER BACKEND: the solvers' checkpoints, output and config files, as a user meets them.
set -euo pipefail
folder=$1 backend=$2
# shellcheck source=test/example/results.sh
source "$(dirname "$0")/results.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The last run's results that depend on no clock.
results() {
    sed -E 's/"(seconds_per_step|t_eff_gbs|bandwidth_gbs)": [^,]*, //g' <<<"$last"
}

# resumes EXAMPLE SIZE STEPS: a run in two parts gives the results and the files of a run in one.
resumes() {
    local files=(--series run.csv --snapshots run --output run.png --every 2 "${@:4}") whole
    mkdir "$1" "$1.parts"
    cd "$1"
    run "$1" --size "$2" --steps $((2 * $3)) "${files[@]}"
    whole=$(results)
    cd "../$1.parts"
    rm -f ../run.h5
    run "$1" --size "$2" --steps "$3" "${files[@]}" --checkpoint ../run.h5
    [[ $(results) =~ \"checksum\":\ \"[0-9a-f]{16}\" && $whole != *"${BASH_REMATCH[0]}"* ]] || fail "checksum in $last"
    run "$1" --size "$2" --steps $((2 * $3)) "${files[@]}" --restart ../run.h5 2>../err
    if grep carries ../err; then fail "the state of $1 lacks a part"; fi
    [[ $(results) == "$whole" ]] || fail "$1 gives $last, but in one run $whole"
    cd ..
    diff -r "$1" "$1.parts" || fail "$1 writes other files after a restart"
    [[ $(wc -l <"$1/run.csv") == $(($3 + 2)) && -s $1/run.000002.png && -s $1/run.000002.h5 ]] || fail "$1: $(ls "$1")"
}

resumes diffusion3d 9 2
resumes acoustic3d 12 8
resumes stokes2d 13 2
resumes stokes3d 7 2
resumes convection 4 2
resumes porosity_waves 10 2
resumes shallow_ice 30 6
resumes euler 10 2
resumes elastic 9 8
resumes lattice_boltzmann 6 2
resumes cavity 6 2
resumes taylor_green 5 2
resumes mhd 8 2 --spectrum spectrum.csv

# By Parseval's theorem, a row of the spectrum adds up to half the square of urms.
last=$(paste -d, mhd/run.csv mhd/spectrum.csv | awk -F, 'END { print "\"ratio\": " ($7 + $8 + $9 + $10 + $11) / ($3^2 / 2) - 1 }')
near ratio 0 1e-13

# The steps are 1/8 long.
run diffusion3d --size 10 --steps 7 --every-time 0.3 --series time.csv
[[ $(cut -d, -f1,2 time.csv | tr '\n' ' ') == 'step,time 0,0 3,0.375 5,0.625 7,0.875 ' ]] || fail "$(cat time.csv)"

# A run whose --restart is forgotten keeps the earlier one's files.
cp -r diffusion3d forgot
run diffusion3d --size 9 --steps 4 --checkpoint forgot/run.h5
run diffusion3d --size 9 --steps 1 --checkpoint forgot/run.h5 --series forgot/run.csv --snapshots forgot/run 2>err
[[ $(grep -c 'kept .*\.old-1' err) == 3 ]] || fail "$(cat err)"
cmp diffusion3d/run.csv forgot/run.csv.old-1 || fail "the series is lost"
cmp diffusion3d/run.000004.h5 forgot/run.xmf.old-1/run.000004.h5 || fail "a frame is lost"
run diffusion3d --size 9 --steps 4 --restart forgot/run.h5.old-1 --wall-time 0
near steps_done 4 0

# refuses PHRASE EXAMPLE ARGUMENT...
refuses() {
    if "$folder/$2" --backend "$backend" "${@:3}" >out 2>err; then fail "accepted ${*:2}"; fi
    if [[ $(wc -l <err) != 1 ]] || ! grep -qF -- "$1" err; then fail "${*:2}: $(cat err)"; fi
}

# Any HDF5 file can give a bed: here a frame of the ice, whose own bed is the default one.
run shallow_ice --size 30 --steps 12
thickest=$(value thickest)
run shallow_ice --size 30 --steps 12 --bed shallow_ice/run.000002.h5
near thickest "$thickest" 0
refuses 'no dataset "topg"' shallow_ice --size 30 --bed shallow_ice/run.000002.h5:topg
run shallow_ice --size 9 --steps 0 --snapshots flat
refuses 'needs shape (30, 30), indexed [y, x]' shallow_ice --size 30 --bed flat.000000.h5

printf '\xef\xbb\xbf# a run\r\n size = 9\r\nsteps=99 # too many\r\nwall_time = 0\r\ncheckpoint = "my run.h5"\r\n' >run.cfg
run diffusion3d --config run.cfg --steps 5
[[ $last == *'"size": 9, "steps": 5, "stopped": "wall time", "steps_done": 0'* && -s 'my run.h5' ]] || fail "$last"
echo 'sise = 9' >run.cfg
refuses 'run.cfg:1: unknown key "sise"' diffusion3d --config run.cfg
refuses 'unknown key "sise"' vector_add --config run.cfg
echo 'size = many' >run.cfg
refuses 'run.cfg:1: --size' diffusion3d --config run.cfg
printf 'reference = yes\nsize = 9' >run.cfg
refuses 'excludes --size' stokes2d --config run.cfg
refuses 'requires --checkpoint' diffusion3d --checkpoint-every 5
refuses 'same file' shallow_ice --bed run.h5 --checkpoint ./run.h5
refuses '8 periodic cells' diffusion3d --size 8 --restart run.h5
