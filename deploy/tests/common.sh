# shellcheck shell=bash
# What the recipes' tests share. Each runs as root, and most take the path of the mexwave binary as their argument.
set -euo pipefail

repository=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
export repository

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

say() {
    printf '%4d s  %s\n' "$SECONDS" "$*"
}

# expect WHAT ACTUAL WANTED
expect() {
    [[ $2 == "$3" ]] || fail "$1 is '$2', not '$3'"
}

# eventually WHAT COMMAND...: waits until the command succeeds. The limit only ends a test that has hung.
eventually() {
    local what=$1 limit=$((SECONDS + 240))
    shift
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < limit)) || fail "gave up waiting until $what"
        sleep 0.2
    done
    say "$what"
}

# expect_published REPORT: a JSON report of N = 10^6, or of --board 4e6 --stones 2^30, has the published answers.
expect_published() {
    local found
    found=$(jq -r '[.flip.width, .flip.winning_move_count, .stones.max_heap, .stones.cold_count] | join(" ")' "$1")
    case $found in
    '1000000 3996390106631 1000000 13952' | '4000000 645840096238946 1073741824 1816355') ;;
    *) fail "$1 has wrong answers: $found" ;;
    esac
    say "the report has the published answers"
}

# Removes mexwave's own crates from the release build in CARGO_TARGET_DIR, and leaves their dependencies. Cargo could take
# them for up to date, even for another copy of the sources.
forget_own_crates() {
    local manifest=--manifest-path=$repository/Cargo.toml metadata packages
    metadata=$(cargo metadata "$manifest" --no-deps --format-version 1)
    mapfile -t packages < <(jq -r '"--package=" + .packages[].name' <<<"$metadata")
    cargo clean --quiet "$manifest" --release "${packages[@]}"
}

# Gives Cargo a target directory in the scratch one, with the dependencies of the last release build.
borrow_dependencies() {
    local built=${CARGO_TARGET_DIR:-$repository/target}/release
    export CARGO_TARGET_DIR=$scratch/target
    mkdir "$CARGO_TARGET_DIR"
    [[ ! -d $built ]] || cp --archive "$built" "$CARGO_TARGET_DIR"
    forget_own_crates
}

# expect_main_job COMMAND...: this is a mexwave that gives the published answers in an empty directory.
expect_main_job() {
    local empty
    empty=$(mktemp -d -p "$scratch")
    (cd "$empty" && "$@" run >run.log 2>&1) || fail "$* run exited $?"
    expect_published "$empty/mexwave-run/report.json"
}

# Moves to an empty directory. At the end it goes, after its logs have been shown if the test failed.
enter_scratch() {
    scratch=$(mktemp -d)
    chmod 755 "$scratch"
    cd "$scratch"
    trap leave_scratch EXIT
}

leave_scratch() {
    local status=$?
    set +e
    [[ $(type -t clean_up) != function ]] || clean_up
    ((status == 0)) || find "$scratch" -maxdepth 2 \( -name '*.log' -o -name '*.out' \) -exec tail -v -n 30 {} + >&2
    cd / && rm -rf "$scratch" 2>/dev/null
    exit "$status"
}

# isolate "$@": starts the test again in namespaces of its own, so that no packet leaves it and no process outlives it.
# There, `mexwave` is the binary that was given.
isolate() {
    [[ -x ${1:-} ]] || fail "usage: $0 PATH_OF_MEXWAVE"
    if [[ -z ${MEXWAVE_TEST_ISOLATED:-} ]]; then
        # The outer shell is process 1, which collects orphans.
        MEXWAVE_TEST_ISOLATED=1 exec unshare --net --mount --pid --fork --kill-child --mount-proc \
            bash -c 'bash "$@"; exit' init "$0" "$(realpath "$1")"
    fi
    mount -t tmpfs -o mode=755 tmpfs /run
    mkdir /run/bin /run/uts
    cp "$1" /run/bin/mexwave
    PATH=/run/bin:$PATH
    echo "127.0.0.1 localhost $HOSTNAME" >/run/hosts
    mount --bind /run/hosts /etc/hosts
    ip link set lo up
    ip link add switch up type bridge
    ip address add 192.0.2.254/24 dev switch
    enter_scratch
}

# add_host NAME NUMBER: a host with a name and a network stack of its own, at 192.0.2.NUMBER.
add_host() {
    ip netns add "$1"
    ip link add "to-$1" up master switch type veth peer name eth0 netns "$1"
    ip -n "$1" address add "192.0.2.$2/24" dev eth0
    ip -n "$1" link set eth0 up
    ip -n "$1" link set lo up
    touch "/run/uts/$1"
    unshare --uts="/run/uts/$1" hostname "$1"
    echo "192.0.2.$2 $1" >>/run/hosts
}

# on HOST COMMAND...
on() {
    nsenter --net="/run/netns/$1" --uts="/run/uts/$1" "${@:2}"
}
