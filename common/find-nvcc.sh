#!/bin/sh
# Usage: find-nvcc.sh [--test], from the top of the workbook.
# Prints the path of the first nvcc, of version 12 or later, that compiles a known-good file. If
# none does, it prints the first that failed, so that a grading can report that toolkit's error,
# and exits 1. NVCC=none hides every toolkit.
# Results are remembered in build/toolkits. --test ignores them, and explains each failure.
[ "${NVCC:-}" = none ] && exit 1
option=${1:-}
results=build/toolkits

# Prints everything that decides whether the nvcc in $1 works.
describe_inputs() {
    LC_ALL=C TZ=UTC0 ls -lLn "$1" "$(command -v gcc)" "$(command -v g++)" /usr/include/math.h
    LC_ALL=C g++ --version
    echo "${CPATH:-}:${CPLUS_INCLUDE_PATH:-}:${NVCC_CCBIN:-}"
    echo "${NVCC_PREPEND_FLAGS:-}:${NVCC_APPEND_FLAGS:-}"
} 2>/dev/null

# Prints works, broken or old, and leaves the compiler's messages in $scratch/log.
test_toolkit() {
    major=$("$1" --version 2>"$scratch/log" | sed -n 's/.*release \([0-9]*\).*/\1/p')
    if [ "${major:-0}" -lt 12 ]; then
        echo "It does not report a version of 12 or later." >>"$scratch/log"
        echo old
    elif LC_ALL=C TMPDIR=$scratch "$1" -arch=sm_75 -c common/install/known_good.cu \
        -o "$scratch/known_good.o" >"$scratch/log" 2>&1; then
        echo works
    else
        echo broken
    fi
}

# Sets $result for the nvcc in $1. It is "untested" where build/ cannot be written.
find_result() {
    key=$(describe_inputs "$1" | cksum)
    record=$results/${key% *}
    [ "$option" != --test ] && [ -s "$record" ] && read -r result <"$record" && return
    result=untested
    scratch=$(mkdir -p $results 2>/dev/null && mktemp -d $results/test.XXXXXX 2>/dev/null) || return
    result=$(test_toolkit "$1")
    if [ "$option" = --test ] && [ "$result" != works ]; then
        echo "$1 does not work on this machine:"
        grep -m 2 -i 'error\|fatal' "$scratch/log" || head -n 2 "$scratch/log"
    fi >&2
    { echo "$result" >"$scratch/result" && mv -f "$scratch/result" "$record"; } 2>/dev/null
    rm -rf "$scratch"
}

own=${XDG_DATA_HOME:-${HOME:-}/.local/share}/threads-to-warps
tried=:
first_broken=
for nvcc in "${NVCC:-}" "$(command -v nvcc)" "${CUDA_HOME:+$CUDA_HOME/bin/nvcc}" \
    "${CUDA_PATH:+$CUDA_PATH/bin/nvcc}" /usr/local/cuda/bin/nvcc /usr/local/cuda-*/bin/nvcc \
    /opt/cuda/bin/nvcc /opt/nvidia/hpc_sdk/*/*/compilers/bin/nvcc \
    "${CONDA_PREFIX:+$CONDA_PREFIX/bin/nvcc}" "$own"/cuda*/bin/nvcc \
    /usr/local/share/threads-to-warps/cuda*/bin/nvcc; do
    case $tried in *":$nvcc:"*) continue ;; esac
    [ -x "$nvcc" ] || continue
    tried=$tried$nvcc:
    find_result "$nvcc"
    if [ "$result" = works ]; then
        echo "$nvcc"
        exit 0
    fi
    [ "$result" = old ] || first_broken=${first_broken:-$nvcc}
done
[ -z "$first_broken" ] || echo "$first_broken"
exit 1
