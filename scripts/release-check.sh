#!/usr/bin/env bash
# Packages the published crates, and uses them from outside the checkout as a user would: from the packages
# and from a git URL, beside each way of setting cudarc's features, and on the oldest Rust and cudarc.
# The programs run on the driver double. Nothing is uploaded.
set -euo pipefail
source "$(dirname "$0")/tools.sh"

crates=(launch-config{,-arch,-cli,-kernel-info,-macros,-ptx})
workspace_field() { sed -n "s/^$1 = \"\(.*\)\"/\1/p" "$root/Cargo.toml"; }
version=$(workspace_field version)
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

expect() { # what, the text that the command must print, the command
    local output
    output=$("${@:3}")
    [[ $output == *"$2"* ]] || { echo "$1: expected \"$2\" in: $output" && exit 1; }
    echo "ok: $1"
}

cd "$root"
export CARGO_TARGET_DIR=$outside/target
cargo package --quiet --allow-dirty "${crates[@]/#/--package=}"
cargo build --quiet --package cuda-double
mkdir -p "$outside"/{lib,packages/.cargo}
cp "$CARGO_TARGET_DIR/debug/libcuda_double.so" "$outside/lib/libcuda.so"
# cudarc links to nvrtc as well, though the program calls none of it.
cc -shared -x c /dev/null -o "$outside/lib/libnvrtc.so"
export CUDA_DOUBLE_CC=9.0 CUDA_HOME=$outside LD_LIBRARY_PATH=$outside/lib
unset CUDARC_CUDA_VERSION

# Under this folder the packages stand in for the registry's.
cd "$outside/packages"
echo '[patch.crates-io]' >.cargo/config.toml
for crate in "${crates[@]}"; do
    tar -xzf "$CARGO_TARGET_DIR/package/$crate-$version.crate"
    ls "$crate-$version"/{LICENSE-APACHE,LICENSE-MIT,README.md} >/dev/null
    [ "$crate" = launch-config-cli ] || echo "$crate.path = '$PWD/$crate-$version'" >>.cargo/config.toml
done

user_crate() { # folder, where launch-config comes from, cudarc's settings, cudarc's version
    mkdir -p "$1/src"
    cd "$1"
    rm -f Cargo.lock
    cp "$root/tests/release/main.rs" src/
    cp "$root/examples/kernels/saxpy.ptx" .
    cat >Cargo.toml <<TOML
package = { name = "user", edition = "2024", rust-version = "$(workspace_field rust-version)" }
[dependencies]
launch-config = { $2, features = ["from-file"] }
cudarc = { version = "${4:-0.19.10}", $3 }
TOML
}

grid='(3907, 1, 1)'
for features in '' '"cuda-11040"' '"cuda-13000", "dynamic-loading"' '"cuda-12080", "dynamic-linking"'; do
    user_crate "$outside/packages/user" "version = '$version'" "default-features = false, features = [$features]"
    expect "the packages, with cudarc's features [$features]" "$grid" cargo run --quiet
done

# No other test runs without debug assertions. The double is linked, since at run time this cudarc
# would look up every symbol of the driver.
user_crate "$outside/packages/user" "version = '$version'" \
    'default-features = false, features = ["cuda-12080", "dynamic-linking"]' =0.19.0
expect "the oldest cudarc, without debug assertions" "$grid" \
    cargo run --quiet --config=profile.dev.package.{launch-config,user}.debug-assertions=false

user_crate "$outside/packages/user" "version = '$version'" 'features = ["cuda-13000"]' 0.18
errors=$(! cargo check --quiet 2>&1)
for words in 'multiple different versions of crate `cudarc`' "your version of cudarc differs"; do
    expect "another series of cudarc" "$words" echo "$errors"
done

user_crate "$outside/packages/user" "version = '$version'" "default-features = false"
LAUNCH_CONFIG_LINTS=allow cargo check --quiet
expect "a changed variable rebuilds" 'must be `allow`' sh -c '! LAUNCH_CONFIG_LINTS=off cargo check --quiet 2>&1'
RUSTDOCFLAGS="-D warnings" cargo doc --quiet --no-deps --package launch-config

explain=(explain --cc 8.6 --regs 64 --block 256)
occupancy='66.7% (32 of 48 warps)'
(
    PATH=$(rust_toolchain "$(workspace_field rust-version).0")/bin:$PATH
    expect "the packages, on $(rustc --version)" "$grid" cargo run --quiet
    cargo install --quiet --debug --root "$outside/installed" --path "../launch-config-cli-$version" \
        --config ../.cargo/config.toml
    expect "the command, from its package" "$occupancy" "$outside/installed/bin/launch-config" "${explain[@]}"
)

# A repository of its own, so that it has the files as they are now, even in a shallow checkout.
repo=$outside/launch-config.git
git init --quiet --bare --initial-branch=main "$repo"
snapshot() { git -C "$root" --git-dir="$repo" --work-tree=. -c user.name=check -c user.email= "$@"; }
snapshot add --all
snapshot commit --quiet --no-gpg-sign --message=snapshot
user_crate "$outside/from-git" "git = 'file://$repo'" "default-features = true"
expect "a git URL, with cudarc's default features" "$grid" cargo run --quiet
cargo install --quiet --debug --force --root "$outside/installed" --git "file://$repo" launch-config-cli
expect "the command, from a git URL" "$occupancy" "$outside/installed/bin/launch-config" "${explain[@]}"
