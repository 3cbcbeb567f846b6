#!/bin/sh
# Stands in for gcc or g++, and passes the work to the real one. $VERSION_LINE replaces its version.
# Asked for a file whose name matches $KILL_AT, it leaves its outputs half written and kills the build.
if [ "$1" = --version ] && [ -n "${VERSION_LINE:-}" ]; then
    echo "$VERSION_LINE"
    exit
fi
PATH=${PATH#*:} "$(basename "$0")" "$@" || exit
outputs=$(printf '%s\n' "$@" | sed -n '/^-o$\|^-MF$/{n;p}')
if [ -n "${KILL_AT:-}" ] && echo "$outputs" | grep -q "$KILL_AT"; then
    echo "$outputs" | xargs truncate --size 40
    kill -9 0
fi
