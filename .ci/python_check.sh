#!/usr/bin/env bash
# python_check.sh WHEEL: tests the wheel in a new environment outside the checkout.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

wheel=$(realpath "$1")
cd "$scratch"
python3 -m venv from-wheel
from-wheel/bin/pip install --quiet "$wheel" pytest==8.4.2 mypy==1.18.2 pandas==2.3.3 matplotlib==3.10.7
PYTHONDONTWRITEBYTECODE=1 timeout 900 from-wheel/bin/pytest -q -p no:cacheprovider "$root/python/tests"
from-wheel/bin/python -m mypy.stubtest mexwave._native

# The released tests, with the documents whose examples they run. One takes the stored part of an unfinished job for the
# whole, which CHANGELOG.md lists as refused.
mkdir released
git -C "$root" archive 400ef3f python/tests pyproject.toml README.md docs | tar -x -C released
PYTHONDONTWRITEBYTECODE=1 timeout 900 from-wheel/bin/pytest -q -p no:cacheprovider released/python/tests \
    -k "not test_ctrl_c_stops_a_call_while_other_threads_run"

# The command that pip installs is Python, which has its own ways with signals, limits and starting afresh.
(cd "$root" && MEXWAVE_UNDER_TEST=$scratch/from-wheel/bin/mexwave cargo test --locked --workspace --test processes)
