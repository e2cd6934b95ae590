#!/usr/bin/env bash
# released_examples.sh DIRECTORY: runs the Rust examples of the last release's README and library documentation, against
# the library that Cargo has built in DIRECTORY.
set -euo pipefail
cd "$(dirname "$0")/.."
release=$(<.ci/last-release)
examples=$1/released-examples.md

git show "$release:README.md" >"$examples"
# The first shows an item that the release hid. The second shows the CSV that CHANGELOG.md gives a fourth column.
left_out=(':!games/src/flipping/merge.rs' ':!src/survey/mod.rs')
git grep -hE '^\s*//[/!]' "$release" -- src games/src "${left_out[@]}" |
    sed -E 's,^\s*//[/!] ?,,; s/\bmexwave_games::/mexwave::games::/' >>"$examples"

library=$(find "$1/deps" -name 'libmexwave-*.rlib' -print -quit)
# The examples make their directories with this crate, which the library also uses.
tempfile=$(find "$1/deps" -name 'libtempfile-*.rlib' -print -quit)
rustdoc --test --edition 2024 "$examples" -L "dependency=$1/deps" \
    --extern "mexwave=$library" --extern "tempfile=$tempfile" | tee "$1/released-examples.log"
grep -qE '^test result: ok\. [1-9]' "$1/released-examples.log"
