#!/usr/bin/env bash
# base-images.sh BUILD_IMAGE RUNTIME_IMAGE: stand-ins for the Dockerfile's base images, made without a registry.
#
# Both are a minimal Debian 12. The first also has a C compiler, this machine's Rust, the downloaded crates, and what
# CARGO_TARGET_DIR holds of a release build, so that the image's build needs no network and little time.
source "$(dirname "$0")/common.sh"
build_image=$1 runtime_image=$2
target=${CARGO_TARGET_DIR:-$repository/target}
cargo_home=${CARGO_HOME:-$HOME/.cargo}
toolchain=$(cd "$repository" && cargo fetch --quiet --locked && rustc --print sysroot)
enter_scratch

debian() {
    mmdebstrap --variant=extract --include="$2" --aptopt='Acquire::Retries "3"' bookworm "$1" >"$1.log" 2>&1
}

debian runtime coreutils,dash,libgcc-s1
tar --create --directory=runtime . | docker import - "$runtime_image" >/dev/null

debian build coreutils,dash,gcc,libc6-dev
ln -s gcc build/usr/bin/cc
install -d -m 1777 build/tmp
settings=("PATH=$toolchain/bin:/usr/bin:/bin" "CARGO_HOME=$cargo_home" "CARGO_TARGET_DIR=$target" CARGO_NET_OFFLINE=true)
# With another profile, Cargo would build the dependencies again.
for name in "${!CARGO_PROFILE_RELEASE_@}"; do
    settings+=("$name=${!name}")
done
# These are large, and the build reads none of them: the crates for Windows, and the C compiler that conda-forge adds.
unused=(--exclude="${cargo_home#/}/registry/src/*/win"{dows,api}'*' --exclude="${toolchain#/}/lib/gcc")
tar --create --format=posix "${unused[@]}" --directory=build . \
    --directory=/ "${toolchain#/}"/{bin,lib} "${cargo_home#/}/registry" "${target#/}/release" |
    docker import --change "ENV ${settings[*]}" - "$build_image" >/dev/null
