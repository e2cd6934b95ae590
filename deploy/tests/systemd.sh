#!/usr/bin/env bash
# The units pass `systemd-analyze verify`, and their command lines solve a job on two hosts, as users without
# privileges. No service manager runs.
source "$(dirname "$0")/common.sh"
isolate "$@"

units=$repository/deploy/systemd
mount --bind /run/bin /usr/local/bin
# It exits 0 on a misspelt setting, so any word from it is a failure.
expect "the verdict of systemd-analyze" \
    "$(systemd-analyze verify "$units/mexwave-coordinator@1e6.service" "$units/mexwave-worker.service" 2>&1)" ''
say "systemd-analyze accepts both units"

# start HOST UID UNIT VARIABLE=VALUE...
start() {
    local line
    line=$(sed -n 's/^ExecStart=//p' "$units/$3")
    on "$1" setpriv --reuid="$2" --regid="$2" --clear-groups env --ignore-environment --chdir=/ "${@:4}" \
        /bin/sh -c "exec $line" >"$1.log" 2>&1
}

add_host first 1
add_host second 2
install -d -o 61001 state
install -d -o 61002 cache credentials
start first 61001 mexwave-coordinator@.service STATE_DIRECTORY="$scratch/state" JOB='--board 1e6 --stones 1e6' &
coordinator=$!
eventually "the coordinator has written its join file" test -s state/join
install -o 61002 -m 400 state/join credentials/join
start second 61002 mexwave-worker.service CREDENTIALS_DIRECTORY="$scratch/credentials" \
    CACHE_DIRECTORY="$scratch/cache" FLAGS='--threads=1 --give-up-after=10s' || true
grep -q 'replicas are kept' second.log || fail "the worker did not stay: $(<second.log)"
[[ -s cache/slot-1/strip-squares.table ]] || fail "the worker deleted its replica"
wait "$coordinator" || fail "the coordinator exited $?"
expect_published state/report.json
