#!/bin/sh
# Names each file under build/ whose recipe does not use $(PARTIAL) and $(PUBLISH), and fails if
# there is one. Run it from the top of an unbuilt tree. It builds nothing.
set -eu
targets=$(make --print-data-base --question clean 2>/dev/null |
    sed -n 's|^\(build/[^ :%]*\):\( [^=]*\)\?$|\1|p' | sort -u)
# shellcheck disable=SC2086 # One word for each target.
recipes=$(LC_ALL=C make --dry-run --trace $targets)

# --trace prints a line that names the target before each recipe.
echo "$recipes" | awk -F "'" '
    /^[^ ]*:[0-9]+: (update )?target / { target = $2; if (target ~ /^build\//) seen[target]; next }
    /mv -f / && index($0 " ", " " target " ") + index($0, " " target ";") { renamed[target] }
    index($0 " ", "-o " target " ") + index($0 " ", "> " target " ") { written[target] }
    END {
        for (target in seen)
            if (target in written || !(target in renamed)) { print target; failed = 1 }
        exit failed || !("build/bin/workbook" in seen)
    }'

# The pattern rules that no target above needs.
! grep -En '(-o|>|rcs) \$?\$@( |;|$)' Makefile common/*.mk common/*/*.mk grader/*/*.mk tests/*.mk tests/*/*/*.mk
