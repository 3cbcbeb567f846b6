#!/bin/sh
# Gradescope runs this once, as root, to build the autograder's image.
set -eu
cd "${AUTOGRADER:-/autograder}/source/workbook"

# An assignment with no CUDA chapter needs no toolkit.
ls chapters/*/*.cu >/dev/null 2>&1 || export NVCC=none
sh common/setup.sh grader
make all build/bin/grader
for chapter in chapters/*/; do
    build/bin/workbook prepare "$chapter"
done
