#!/bin/sh
# Installs the CUDA toolkit that toolkit.txt pins, from NVIDIA's Python wheels. Run it from the top
# of the workbook. It needs Python 3 and g++, and no root. The toolkit is unpacked and tested in a
# hidden folder, and gets its real name only when it is complete.
set -eu
. common/install/machine.sh
umask 022

requirements=common/install/toolkit.txt
version=$(sed -n 's/^nvidia-cuda-nvcc==\([0-9.]*\).*/\1/p' $requirements)
# Root's home is closed to other accounts, including the one that runs students' code.
data=$([ "$(id -u)" = 0 ] && echo /usr/local/share || echo "$HOME/.local/share")
parent=${XDG_DATA_HOME:-$data}/threads-to-warps
toolkit=$parent/cuda-$version
work=$parent/.unfinished

# Debian's and Ubuntu's Python comes without pip and venv. Any user can download their package of
# pip, with a private copy of apt's package lists, and run pip from there.
unpack_debian_pip() (
    mkdir -p "$work/apt/lists/partial" && cd "$work/apt" || exit
    set -- -qq -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o Acquire::Languages=none \
        -o APT::Sandbox::User="$(id -un)"
    apt-get "$@" update >/dev/null 2>&1 # One source that fails need not matter.
    apt-get "$@" download python3-pip-whl && dpkg-deb -x ./*.deb .
)

# pip ARGUMENTS. It follows the user's pip configuration, such as a mirror or a proxy.
pip() {
    if python3 -m pip --version >/dev/null 2>&1; then
        python3 -m pip "$@"
    elif python3 -m venv "$work/venv" >/dev/null 2>&1; then
        "$work/venv/bin/python3" -m pip "$@"
    elif have apt-get && unpack_debian_pip; then
        PYTHONPATH=$(ls "$work"/apt/usr/share/python-wheels/pip-*.whl) python3 -m pip "$@"
    else
        fail "This Python has neither pip nor venv, and apt could not download pip."
    fi
}

download() {
    TMPDIR=$work PIP_REQUIRE_VIRTUALENV=0 pip download --quiet --disable-pip-version-check \
        --no-cache-dir --no-deps --only-binary :all: --require-hashes -r $requirements \
        --dest "$work/wheels" || fail "The download failed. Check the network, and try again."
}

unpack() {
    for wheel in "$work"/wheels/*.whl; do
        python3 -m zipfile -e "$wheel" "$work/files" || fail "Cannot unpack $wheel." || return
        rm "$wheel"
    done
    mv "$work"/files/nvidia/cu[0-9]* "$work/cuda"
    chmod +x "$work"/cuda/bin/* "$work"/cuda/nvvm/bin/*
    # Wheels cannot hold links. These two give the toolkit the names that Makefiles expect.
    ln -s lib "$work/cuda/lib64"
    ln -s "libcudart.so.${version%%.*}" "$work/cuda/lib/libcudart.so"
}

test_toolkit() {
    TMPDIR=$work "$work/cuda/bin/nvcc" common/install/known_good.cu -o "$work/known_good" ||
        fail "nvcc $version does not work with this machine's gcc and C library."
}

case $(uname -m) in
x86_64 | aarch64) ;;
*) fail "NVIDIA publishes nvcc only for x86-64 and aarch64, and this machine is $(uname -m)." ;;
esac
have g++ || fail "There is no g++, which nvcc needs."
have python3 || fail "There is no python3, which downloads nvcc."
check_folder "$parent"

# One installation at a time, so whatever is in $work was left by one that was killed.
exec 9>"$parent/.lock"
flock 9 2>/dev/null || work=$work.$$
rm -rf "$work"
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
check_space "$parent" 500
mkdir "$work"

echo "Installing nvcc $version into $toolkit (a download of about 130 MB)"
download
unpack
test_toolkit
[ ! -e "$toolkit" ] || mv "$toolkit" "$work/damaged"
mv "$work/cuda" "$toolkit"
