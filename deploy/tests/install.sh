#!/usr/bin/env bash
# `cargo install` gives a binary that runs the main job anywhere. It is built once, from the packages of a clone of the
# last commit: what they hold, the clone holds too.
source "$(dirname "$0")/common.sh"
enter_scratch
borrow_dependencies

git clone --quiet "$repository" clone
# `cargo install --git URL` takes the one package that has a binary.
binaries='[.packages[].targets[] | select(.kind == ["bin"]) | .name] | join(" ")'
metadata=$(cargo metadata --locked --no-deps --format-version 1 --manifest-path clone/Cargo.toml)
expect "the list of a clone's binaries" "$(jq -r "$binaries" <<<"$metadata")" mexwave

# Packaging a whole workspace takes a newer Cargo than installing does.
"${PACKAGING_CARGO:-cargo}" package --quiet --manifest-path clone/Cargo.toml --workspace --exclude mexwave-python \
    --locked --no-verify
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
cargo install --quiet --locked --config "$repository/deploy/tests/quick-build.toml" --path packages/mexwave --root from-packages
say "installed from the packages"
# The sources go first, so the binary cannot lean on them.
rm -rf clone packages
expect_main_job "$scratch/from-packages/bin/mexwave"
