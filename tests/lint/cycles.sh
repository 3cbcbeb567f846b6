#!/bin/sh
# Usage: cycles.sh OBJECT_FOLDER SOURCE_FOLDER... Fails if dependencies form a cycle, between
# folders or between modules. A module is NAME.c with NAME.h. It depends on each header that it
# includes, and on each module whose functions its object file, under OBJECT_FOLDER, calls.
set -u
objects=$1
shift
recursions=$(dirname "$0")/recursions.txt

# Each of these prints lines of the form "USER USED".
includes() {
    grep -rE --include='*.[ch]' '^#include "[a-z]+/' "$@" |
        sed -E 's/\.[ch]:#include "([^"]*)\.[a-z]+".*/ \1/'
}

calls() {
    find "$@" -name '*.c' | sed 's/\.c$//' | while read -r module; do
        [ ! -f "$objects/$module.o" ] || nm -gP "$objects/$module.o" | sed "s|^|$module |"
    done | awk '
        $3 == "U" { user[++count] = $1; symbol[count] = $2 }
        $3 ~ /^[TDBR]$/ { definers[$2]++; definer[$2] = $1 }
        # A name with several definitions is an interface, and depends on none of them.
        END { for (i = 1; i <= count; i++) if (definers[symbol[i]] == 1) print user[i], definer[symbol[i]] }'
}

# Reads dependencies, and names the members of each cycle among them.
has_no_cycle() {
    cycles=$(sort -u | tsort 2>&1 >/dev/null) && return
    echo "$cycles" | sed "s/^tsort: -:.*/These $1 depend on each other in a cycle:/; s/^tsort: /    /"
    return 1
}

dependencies=$(includes "$@"; calls "$@")
status=0
echo "$dependencies" | sed -E 's#/[^/ ]*( |$)#\1#g' | has_no_cycle folders || status=1
echo "$dependencies" | grep -vxFf "$recursions" | has_no_cycle modules || status=1
exit $status
