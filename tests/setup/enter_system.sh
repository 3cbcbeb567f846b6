#!/bin/sh
# Usage: enter_system.sh ROOT COMMAND. Runs a line of shell, as root, in the system under ROOT.
# The mounts and the processes belong to new namespaces. They are never visible outside, and the
# kernel removes them when the command ends or this script is killed. No folder of the host is
# mounted inside. It uses pivot_root because bubblewrap cannot start under chroot.
set -eu
if [ "$1" != --inside ]; then
    exec unshare --mount --propagation private --pid --ipc --kill-child sh "$0" --inside "$@"
fi
mount --bind "$2" "$2"
cd "$2"
mount -t proc proc proc
mount -t sysfs -o ro sysfs sys
mount -t tmpfs shm dev/shm
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
pivot_root . mnt
cd /
hash -r
umount --lazy /mnt

# Of the environment, only the way to the network is kept.
env -i HOME=/root PATH=/usr/sbin:/usr/bin ${http_proxy:+"http_proxy=$http_proxy"} \
    ${https_proxy:+"https_proxy=$https_proxy"} ${no_proxy:+"no_proxy=$no_proxy"} \
    ${PIP_INDEX_URL:+"PIP_INDEX_URL=$PIP_INDEX_URL"} sh -ec "$3"
