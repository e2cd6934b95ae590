#!/usr/bin/env bash
# install.sh ROOT: `cargo install` gives a binary that runs the main job anywhere, and leaves it in ROOT/bin. It is built
# once, from the packages of the files that Git tracks: what they hold, a clone holds too.
source "$(dirname "$0")/common.sh"
root=$(realpath --canonicalize-missing "$1")
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$repository/target}
enter_scratch
forget_own_crates

mkdir clone
git -C "$repository" ls-files -z | tar --create --directory="$repository" --null --files-from=- |
    tar --extract --directory=clone
# `cargo install --git URL` takes the one package that has a binary.
binaries='[.packages[].targets[] | select(.kind == ["bin"]) | .name] | join(" ")'
metadata=$(cargo metadata --locked --no-deps --format-version 1 --manifest-path clone/Cargo.toml)
expect "the list of a clone's binaries" "$(jq -r "$binaries" <<<"$metadata")" mexwave

# Packaging a whole workspace takes a newer Cargo than installing does.
"${PACKAGING_CARGO:-cargo}" package --quiet --manifest-path clone/Cargo.toml --workspace --exclude mexwave-python \
    --locked --no-verify --target-dir packed
mkdir -p packages/.cargo
echo '[patch.crates-io]' >packages/.cargo/config.toml
for crate in packed/package/*.crate; do
    name=$(basename "${crate%-[0-9]*}")
    mkdir "packages/$name"
    tar --extract --touch --file="$crate" --directory="packages/$name" --strip-components=1
    [[ $name == mexwave ]] || echo "$name = { path = '$name' }" >>packages/.cargo/config.toml
done
# The packaged lock file expects the sibling crates in a registry. This changes only their entries.
(cd packages/mexwave && cargo update --quiet --workspace)
rm -f "$root/bin/mexwave"
cargo install --quiet --locked --path packages/mexwave --root "$root" --no-track
say "installed from the packages"
# The sources go first, so the binary cannot lean on them.
rm -rf clone packages
expect_main_job "$root/bin/mexwave"
