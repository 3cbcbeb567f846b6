#!/bin/sh
# Gradescope runs this once, as root, to build the autograder's image.
set -eu
cd "${AUTOGRADER:-/autograder}/source/workbook"

# An assignment with no CUDA chapter needs no toolkit.
[ -n "$(find .. -path '../*/chapters/*.cu')" ] || export NVCC=none
sh common/setup.sh grader
make all build/bin/grader

set --
[ ! -d ../private ] || set -- --private ../private
for chapter in ../*/chapters/*/; do
    build/bin/workbook prepare "$chapter" "$@"
done
