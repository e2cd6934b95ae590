#!/usr/bin/env bash
# packages.sh DIRECTORY: the files that deploy/release.sh wrote there install and run outside the checkout, on x86-64.
source "$(dirname "$0")/common.sh"
files=$(realpath "$1")
enter_scratch

for machine in x86_64 aarch64; do
    readelf --program-headers --dynamic "$files/mexwave-$machine-linux" >headers
    ! grep -E 'INTERP|NEEDED' headers || fail "mexwave-$machine-linux is not static"
    # The name of the wheel is a claim, and auditwheel says what its contents need.
    auditwheel show "$files"/mexwave-*-abi3-*manylinux2014_"$machine"*.whl | tr '\n' ' ' >audit.log
    grep -q "following platform tag: *\"manylinux_2_17_$machine\"" audit.log || fail "the $machine wheel needs more"
    say "the $machine command is static, and the wheel needs only glibc 2.17"
done

expect_main_job qemu-aarch64 "$files/mexwave-aarch64-linux"

# The README's largest job, in a root directory with no library. The worker has to look up a name.
install -D "$files/mexwave-x86_64-linux" bare/mexwave
install -D /dev/stdin bare/etc/hosts <<<'127.0.0.1 coordinator'
timeout 600 chroot bare /mexwave coordinator --board 1e7 --listen 0 --advertise coordinator >bare.log 2>&1 &
coordinator=$!
clean_up() { [[ -z $coordinator ]] || kill "$coordinator"; }
eventually "the static coordinator listens" grep 'Listening on' bare.log
timeout 600 chroot bare /mexwave worker --join mexwave-run/join >worker.log 2>&1
wait "$coordinator"
coordinator=
count=$(jq -r .flip.winning_move_count bare/mexwave-run/report.json)
# benches/yardstick.c finds the same.
expect "W(10^7)" "$count" 7231067726119384
grep -qF "W(10^7) = $count" "$repository/README.md" || fail "the README has another W(10^7)"

# try_package NAME WHAT: pip installs it in a new environment, whose library and command work.
try_package() {
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet "$2"
    say "pip has installed the $1"
    "$1/bin/python" -c 'import mexwave; assert mexwave.winning_move_count(100) == 31395'
    expect_main_job "$scratch/$1/bin/mexwave"
}

try_package wheel "$files"/mexwave-*_x86_64.whl
borrow_dependencies
try_package source "$files"/mexwave-*.tar.gz

# From a repository's URL pip builds the same sources, so it is enough that it finds the package there, and that the last
# commit has every file of the source package.
source/bin/pip install --dry-run --force-reinstall --no-deps "git+file://$repository" >from-git.log
grep -q 'Would install mexwave-' from-git.log || fail "pip finds no package in the repository"
tar --list --file "$files"/mexwave-*.tar.gz | cut -d / -f 2- | grep -vx PKG-INFO | sort >packaged
git -C "$repository" ls-tree -r --name-only HEAD | sort >committed
expect "the list of packaged files that are not committed" "$(comm -23 packaged committed)" ""
say "pip finds the package in the repository"
