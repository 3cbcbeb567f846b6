#!/bin/sh
# Usage: fresh_system.sh SUITE readme|learner, as root, from the top of a git clone.
# Makes a new Debian system that holds only make and git, and clones the last commit into it.
#   readme   runs both README commands. CUDA must be graded, and no test may be skipped.
#   learner  adds gcc, g++ and Python. A user with no sudo and no pip must reach 10/10 in chapter 14.
# With KEEP=FOLDER, the bootstrapped system is kept there for the next run, and so is the used one.
set -eu
. common/install/machine.sh
umask 022
PATH=$PATH:/usr/sbin
suite=$1
scenario=$2

folder=${KEEP:-$(mktemp -d)}
base=$folder/base-$suite
root=$folder/$scenario-$suite
log=$root/tmp/log
[ -n "${KEEP:-}" ] || trap 'rm -rf --one-file-system "$folder"' EXIT
trap 'exit 1' HUP INT TERM

# debootstrap mounts /proc and /sys while it works, so it gets private namespaces too.
bootstrap() {
    rm -rf --one-file-system "$base.new"
    unshare --mount --propagation private --pid --kill-child \
        debootstrap --variant=minbase --include=make,git "$suite" "$base.new" >"$base.log" 2>&1 ||
        fail "$(tail "$base.log")" "debootstrap failed."
    mv "$base.new" "$base"
}

# The new system reaches the network as this one does: the same proxies, mirrors and certificates.
copy_network_settings() {
    for path in /etc/hosts /etc/resolv.conf /etc/pip.conf /usr/local/share/ca-certificates; do
        [ ! -e $path ] || cp -RL --parents --remove-destination $path "$root"
    done
    apt-config dump | grep -i '^Acquire::\(https\?::\|Check-\)' >"$root/etc/apt/apt.conf.d/50host" || :
}

# run COMMAND shows what it prints, and leaves a copy in $log.
run() {
    echo "== $suite: $1"
    rm -f "$log.failed"
    { sh tests/setup/enter_system.sh "$root" "$1" 2>&1 </dev/null || touch "$log.failed"; } | tee "$log"
    [ ! -e "$log.failed" ] || fail "$suite: the command failed."
}

# The demo's last report is that of the right CUDA answer. `make check` prints only one report.
expect_cuda_graded() {
    grep -q '^14 vector-add .*simulated' "$log" || fail "$suite: chapter 14 was not simulated."
    [ "$(grep '^score' "$log" | tail -n 1)" = "score: 10/10" ] || fail "$suite: CUDA did not score 10/10."
}

readme() {
    run "git clone -q /srv/workbook.git /srv/workbook"
    run "cd /srv/workbook; make setup demo"
    expect_cuda_graded
    run "cd /srv/workbook; make setup test"
    grep -q '^Skipped: 0$' "$log" || fail "$suite: no test ran."
    ! grep '^\[SKIP\]\|^Skipped: [1-9]' "$log" || fail "$suite: tests were skipped."
}

learner() {
    run "apt-get -qq update; DEBIAN_FRONTEND=noninteractive apt-get -qq install -y \
--no-install-recommends gcc g++ python3 ca-certificates >/dev/null; rm -r /var/lib/apt/lists/*"
    run "useradd --create-home student-01; chown -R student-01 /srv/workbook.git"
    run "if command -v sudo || python3 -m pip --version || python3 -m ensurepip --version; then exit 1; fi"
    started=$(date +%s)
    run "runuser -u student-01 -- sh -ec 'cd; git clone -q /srv/workbook.git workbook; cd workbook
make setup; cp solutions/14-*/vector_add.cu chapters/14-*/; make check CHAPTER=14'"
    expect_cuda_graded
    echo "From the clone to 10/10: $(($(date +%s) - started)) s"
}

case $scenario in readme | learner) ;; *) fail "There is no scenario called $scenario." ;; esac
[ "$(id -u)" = 0 ] || fail "debootstrap needs root."
mkdir -p "$folder"
[ -d "$base" ] || bootstrap
rm -rf --one-file-system "$root"
cp -a "$base" "$root"
copy_network_settings
git init -q --bare --initial-branch=main "$root/srv/workbook.git"
git -C "$root/srv/workbook.git" fetch -q --depth 1 "$PWD" HEAD:main
if [ "$scenario" = readme ]; then readme; else learner; fi
echo "$suite: $scenario passed"
