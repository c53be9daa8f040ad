#!/usr/bin/env bash
# Tries the product on the published sources of candle and tract, and prints the counts that the manual gives.
# Arguments choose among the steps `figures`, `declarations`, `sites`, `builder` and `chains`, and the projects
# `candle` and `tract`. The step `strings` has a crate of its own, whose kernels are Rust strings. The copies stay in
# the tools folder.
set -euo pipefail
source "$(dirname "$0")/tools.sh"
use_cuda
cd "$root"

cargo build --quiet --release --bin launch-config
mkdir -p "$tools/corpus/published"
for crate in "candle-kernels 0.11.1" "candle-core 0.11.1" "candle-nn 0.11.1" "tract-cuda 0.23.10" "oxibonsai-kernels 0.2.3"; do
    read -r name version <<<"$crate"
    ln -sfn "$(published_crate "$name" "$version")" "$tools/corpus/published/$name"
done

export PATH=${CARGO_TARGET_DIR:-$root/target}/release:$PATH CARGO_TARGET_DIR=$tools/corpus/target CUDA_COMPUTE_CAP=86
cd "$tools/corpus"
PYTHONPATH=$root/scripts python3 -B -m corpus "$@"
