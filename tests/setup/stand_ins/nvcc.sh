#!/bin/sh
# Stands in for nvcc. A file beside it called "old" or "broken" makes it so. It counts its
# compilations in a file called "compilations" in the test folder.
folder=$(dirname "$0")
release=$([ -e "$folder/old" ] && echo 11.8 || echo 13.4)
case $1 in
--version) printf 'Cuda compilation tools, release %s\nBuild cuda_%s\n' "$release" "$release" ;;
--dryrun) ;;
*)
    echo "$0" >>"$TEST_FOLDER/compilations"
    [ -z "${KILL_IN_NVCC:-}" ] || kill -9 0
    [ ! -e "$folder/broken" ] || { echo "error: unsupported GNU version" >&2 && exit 1; }
    ;;
esac
