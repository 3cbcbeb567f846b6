#!/bin/sh
# Stands in for one of the binutils, and runs its cross version. An emulated program names its own
# file as /proc/PID/exe, which outside the emulator is qemu. That process has the command line
# `qemu-aarch64 -s SIZE -L ROOT PROGRAM ...`.
for argument; do
    shift
    case $argument in
    /proc/*/exe)
        process=${argument%/exe}
        argument=$(cut -d '' -f 6 "$process/cmdline" | tr -d '\0')
        [ "${argument#/}" != "$argument" ] || argument=$process/cwd/$argument
        ;;
    esac
    set -- "$@" "$argument"
done
exec "aarch64-linux-gnu-${0##*/}" "$@"
