#!/usr/bin/env bash
# release.sh DIRECTORY [FILE...]: builds the files of a release into DIRECTORY, on any Linux machine. It publishes nothing.
#
#     static-x86_64, static-aarch64    the command, linked with musl, so that it needs no C library
#     wheel-x86_64, wheel-aarch64      the Python package, for glibc 2.17 and later
#     source                           the Python package's source
#
# All five are built unless some are named. MATURIN_ARGS adds to the options of the wheels.
# Zig compiles the C parts and links. Install it, and Rust's targets, with:
#
#     pip install --requirement deploy/release-tools.txt
#     rustup target add {x86_64,aarch64}-unknown-linux-{musl,gnu}
set -euo pipefail

files=(static-x86_64 static-aarch64 wheel-x86_64 wheel-aarch64 source)
usage() {
    echo "usage: $0 DIRECTORY [FILE...], where each FILE is one of: ${files[*]}" >&2
    exit 2
}
[[ ${1:--} != -* ]] || usage
output=$(realpath --canonicalize-missing "$1")
shift
(($#)) || set -- "${files[@]}"
for file in "$@"; do
    [[ " ${files[*]} " == *" $file "* ]] || usage
done

mkdir -p "$output"
target_dir=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-$(dirname "$0")/../target}")
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR=$target_dir CARGO_PROFILE_RELEASE_STRIP=symbols

read -ra maturin_args <<<"${MATURIN_ARGS:-}"

for file in "$@"; do
    machine=${file#*-}
    case $file in
    static-*)
        target=$machine-unknown-linux-musl
        cargo zigbuild --locked --release --package mexwave --bin mexwave --target "$target"
        install "$target_dir/$target/release/mexwave" "$output/mexwave-$machine-linux"
        ;;
    wheel-*)
        maturin build --release --zig --compatibility manylinux2014 --target "$machine-unknown-linux-gnu" \
            --out "$output" "${maturin_args[@]}"
        ;;
    source)
        maturin sdist --out "$output"
        ;;
    esac
done
