#!/bin/sh
# Usage: aarch64.sh FOLDER COMMAND, from the top of a built workbook, on Debian or Ubuntu.
# Copies the sources to FOLDER/tree, and runs a line of shell there as if this were a 64-bit Arm
# machine: gcc, g++ and binutils are the cross tools, and their programs run under qemu-user.
# qemu is registered with binfmt_misc inside a new user namespace (Linux 6.7 or later), so nothing
# changes for the rest of the system. nvcc itself runs natively, with the cross g++.
set -eu
mkdir -p "$1"
folder=$(realpath "$1")
libraries=$folder/root/usr/lib/aarch64-linux-gnu

# Unpacks the Arm packages of Criterion and of gcc's run-time libraries, without installing them.
download_libraries() (
    mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial" "$folder/root.new/usr/lib"
    cd "$folder/apt"
    : >status
    set -- -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Acquire::Languages=none \
        -o Dir::State::Lists="$PWD/lists" -o Dir::State::status="$PWD/status" -o Dir::Cache="$PWD" \
        -o APT::Sandbox::User="$(id -un)"
    apt-get "$@" update || : # One source that fails need not matter.
    apt-get "$@" install -y --download-only --no-install-recommends libcriterion-dev libstdc++6 \
        libgomp1 libatomic1 libasan8 libubsan1
    ln -sfn usr/lib ../root.new/lib
    for package in archives/*.deb; do
        case $package in */libc6-dev_*) continue ;; esac # The cross compiler has its own.
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C ../root.new
    done
    rm -rf ../root.new/etc ../root.new/var ../root.new/usr/share # qemu would look there first.
    mv ../root.new ../root
)

# write_tool NAME LINE
write_tool() {
    printf '#!/bin/sh\n%s\n' "$2" >"$folder/tools/$1"
    chmod +x "$folder/tools/$1"
}

write_tools() {
    mkdir -p "$folder/tools" "$folder/binfmt"
    for tool in gcc g++; do
        write_tool $tool "exec aarch64-linux-gnu-$tool -idirafter '$folder/root/usr/include' \
\"\$@\" -L'$libraries' -Xlinker -rpath-link='$libraries'"
    done
    for tool in ar ld nm objcopy objdump readelf addr2line; do
        install tests/setup/stand_ins/binutils_aarch64.sh "$folder/tools/$tool"
    done
    # qemu's main stack has a fixed size, where a real one grows when a program raises its limit.
    write_tool emulate "exec '$(command -v qemu-aarch64)' -s 64M -L '$folder/root' \"\$@\""
}

[ -d "$folder/root" ] || download_libraries
[ -e "$folder/tools/emulate" ] || write_tools
mkdir -p "$folder/tree"
cp -Rup Makefile common grader tests chapters solutions book "$folder/tree"
NVCC=$(head -n 1 build/nvcc-path)
cd "$folder/tree"

# The first 20 bytes of an ELF program for AArch64, and the bits of them that matter.
magic='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
export LSAN_OPTIONS=detect_leaks=0 # LeakSanitizer needs ptrace, which qemu-user lacks.
export UNDER_QEMU=1 # For the tests that must allow for it.
unset BXFI_MAP # Criterion sets this in a test, and it would confuse the tests that run inside.
export NVCC PATH="$folder/tools:$PATH"
export NVCC_PREPEND_FLAGS="--target-directory x86_64-linux" # A toolkit has one set of headers.
# shellcheck disable=SC2016 # The inner shell expands them.
exec unshare --map-root-user --mount sh -ec \
    'mount -t binfmt_misc none "$1"; printf %s "$2" >"$1/register"; eval "$3"' sh \
    "$folder/binfmt" ":aarch64:M::$magic:$mask:$folder/tools/emulate:" "$2"
