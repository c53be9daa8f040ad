#!/usr/bin/env bash
# Puts the attribute on each function of the published candle-core that builds a LaunchConfig, runs
# `cargo check` with its `cuda` feature, and counts the sites. The copy stays in the tools folder.
set -euo pipefail
source "$(dirname "$0")/tools.sh"
use_cuda

copy=$tools/candle-core
rm -rf "$copy"
cp -r "$(published_crate candle-core 0.11.1)" "$copy"
printf '\n[dependencies.launch-config]\npath = "%s"\n\n[workspace]\n' "$root/runtime" >>"$copy/Cargo.toml"
cd "$copy"
CUDA_COMPUTE_CAP=86 CARGO_TARGET_DIR=$tools/candle-target python3 "$root/scripts/count_sites.py"
