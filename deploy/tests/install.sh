#!/usr/bin/env bash
# `cargo install`, from a clone's URL and from the packages, gives a binary that runs the main job anywhere.
source "$(dirname "$0")/common.sh"
built=${CARGO_TARGET_DIR:-$repository/target}/release
quick=$repository/deploy/tests/quick-build.toml
enter_scratch

# Both builds borrow compiled dependencies. Cargo would take mexwave's own crates for up to date too, so those go.
export CARGO_TARGET_DIR=$scratch/target
mkdir target
[[ ! -d $built ]] || cp --archive "$built" target/
cargo clean --quiet --manifest-path "$repository/Cargo.toml" --release --workspace

# try ROOT SOURCES: the sources go first, so the binary cannot lean on them.
try() {
    rm -rf "$2"
    mkdir "empty-$1"
    (cd "empty-$1" && "$scratch/$1/bin/mexwave" run >"../$1.log" 2>&1)
    expect_published "empty-$1/mexwave-run/report.json"
}

git clone --quiet "$repository" clone
cargo install --quiet --locked --config "$quick" --git "file://$scratch/clone" --root from-git
say "installed from a clone of the last commit"
try from-git clone

cargo package --quiet --manifest-path "$repository/Cargo.toml" --workspace --exclude mexwave-python --locked --allow-dirty --no-verify
mkdir -p packages/.cargo
echo '[patch.crates-io]' >packages/.cargo/config.toml
for crate in target/package/*.crate; do
    name=$(basename "${crate%-[0-9]*}")
    mkdir "packages/$name"
    tar --extract --touch --file="$crate" --directory="packages/$name" --strip-components=1
    [[ $name == mexwave ]] || echo "$name = { path = '$name' }" >>packages/.cargo/config.toml
done
# The packaged lock file expects the sibling crates in a registry. This changes only their entries.
(cd packages/mexwave && cargo update --quiet --workspace)
cargo install --quiet --locked --config "$quick" --path packages/mexwave --root from-packages
say "installed from the packages"
try from-packages packages
