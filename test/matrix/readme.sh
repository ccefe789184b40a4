#!/usr/bin/env bash
# readme.sh [arm]: on a bare system, the README's commands pass as they stand there. So does `./dev arm`, if asked for.
# shellcheck source=test/matrix/common.sh
source test/matrix/common.sh

commands=$(block README.md sh './dev test')
bash -ec "$commands"
[[ -s build/diffusion3d.png ]] || fail "the demo drew no picture"
has_tests build/release ranks io host_fortran tbb jit system_macros
if [[ ${1:-} == arm ]]; then ./dev arm; fi
