#!/usr/bin/env bash
# python_check.sh WHEEL: tests the wheel in a new environment outside the checkout.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

wheel=$(realpath "$1")
cd "$scratch"
python3 -m venv from-wheel
from-wheel/bin/pip install --quiet "$wheel"
# Most modules of these are never imported.
from-wheel/bin/pip install --quiet --no-compile pytest==8.4.2 mypy==1.18.2 pandas==2.3.3 matplotlib==3.10.7
timeout 900 from-wheel/bin/pytest -q -p no:cacheprovider "$root/python/tests"
from-wheel/bin/python -m mypy.stubtest mexwave._native

# The commands and the Python in the last release's manual.
mkdir released
git -C "$root" archive "$(<"$root/.ci/last-release")" README.md docs | tar -x -C released
# CHANGELOG.md gives the games of a survey's CSV a first word.
sed -i 's/^1-3,4,0$/take &/' released/docs/examples.md
MEXWAVE_MANUAL=$scratch/released timeout 900 from-wheel/bin/pytest -q -p no:cacheprovider \
    "$root/python/tests/test_docs.py" -k "test_python_examples or test_commands_and_their_output"

# The command that pip installs is Python, which has its own ways with signals, limits and starting afresh. These are the
# tests that meet those.
hosted=(surroundings:: resuming::a_run_keeps storage::a_full_or_read_only_disk connections::a_worker_too_many readme::)
cd "$root"
MEXWAVE_UNDER_TEST=$scratch/from-wheel/bin/mexwave cargo test --locked --workspace --test processes -- "${hosted[@]}" |
    tee "$scratch/hosted.log"
for name in "${hosted[@]}"; do
    grep -q "^test $name.* ok$" "$scratch/hosted.log" || { echo "no test is called $name" >&2 && exit 1; }
done
