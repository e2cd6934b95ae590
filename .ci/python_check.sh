#!/usr/bin/env bash
# Builds the wheel, and tests it in a new environment outside the checkout. Then installs it from a git URL.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

(cd "$root" && maturin build --release --out "$scratch/wheels")
cd "$scratch"
wheels=(wheels/mexwave-*-abi3-*.whl)
((${#wheels[@]} == 1))
python3 -m venv from-wheel
from-wheel/bin/pip install --quiet "${wheels[0]}" pytest==8.4.2 mypy==1.18.2
PYTHONDONTWRITEBYTECODE=1 timeout 900 from-wheel/bin/pytest -q -p no:cacheprovider "$root/python/tests"
from-wheel/bin/python -m mypy.stubtest mexwave._native

# The build borrows the compiled dependencies, as CARGO_TARGET_DIR is set.
python3 -m venv from-git
MATURIN_PEP517_ARGS="--config $root/deploy/tests/quick-build.toml" from-git/bin/pip install --quiet "git+file://$root"
from-git/bin/python -c 'import mexwave; assert mexwave.winning_move_count(100) == 31395'
from-git/bin/mexwave run 100 | grep -F 'W(100) = 31395'
