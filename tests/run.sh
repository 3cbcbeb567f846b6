#!/bin/bash
# Usage: run.sh PROGRAM... Runs Criterion programs. Criterion names a skipped test only when it is
# verbose, and never counts them, so this asks for everything and leaves out the routine lines.
# With CI=true, a skipped test fails the run, unless expected-skips.txt holds its reason.
set -o pipefail
expected=$(dirname "$0")/expected-skips.txt
failed=0
for program; do
    echo "== $program"
    "$program" --verbose --color=never 2>&1 | awk -v in_ci="${CI:-}" -v expected="$expected" '
        BEGIN { while ((getline line < expected) > 0) if (line ~ /^[^#]/) reasons[line] = 1 }
        /^\[SKIP\]/ {
            skipped++
            for (reason in reasons) if (index($0, reason)) allowed++
        }
        !/^\[(RUN |PASS)\]|^\[====\] Running|^\[----\] Criterion v/ { print; fflush() }
        END {
            print "Skipped: " skipped + 0
            if (in_ci == "true" && skipped > allowed) {
                print "In CI, a test may be skipped only for a reason in " expected
                exit 1
            }
        }' || failed=1
done
exit $failed
