#!/bin/sh
# Records an H100's answers for the simulator's tests. From the top of the tree, on that machine:
#     sh tests/sim/h100/record.sh build && sh tests/sim/h100/record.sh run tests/sim/h100
# The PTX is the simulator's own, for sm_75; only ptxas is told which GPU it is for.
set -e
nvcc=$(sh common/find-nvcc.sh)
compile() { "$nvcc" -I. -lineinfo -gencode arch=compute_75,code=sm_90 "$@"; }
case $1 in
build)
    mkdir -p build/h100
    compile tests/sim/programs/ranks.cu -o build/h100/ranks &
    compile tests/sim/programs/instructions.cu -o build/h100/instructions
    wait $!
    ;;
run)
    build/h100/instructions record >build/h100/instructions.txt
    gzip -9 -n <build/h100/instructions.txt >"$2/instructions.txt.gz"
    build/h100/ranks large >build/h100/ranks.txt
    cp build/h100/ranks.txt "$2/ranks.txt"
    ;;
*)
    echo "usage: record.sh build | record.sh run FOLDER" >&2
    exit 2
    ;;
esac
