#!/usr/bin/env bash
# Tries the product on the published sources of candle and tract, and prints the counts that the manual gives.
# Arguments choose among the steps `prepare`, `figures`, `assumptions`, `declarations`, `sites`, `builder`, `chains`
# and `adopt`, and the projects `candle`, `candle-nn` and `tract`. The step `strings` has a crate of its own, whose
# kernels are Rust strings. The copies, their locks and their PTX stay in the tools folder, so a second run can leave
# out `prepare`.
set -euo pipefail
source "$(dirname "$0")/tools.sh"
use_cuda
cd "$root"

cargo build --quiet --release --bin launch-config
mkdir -p "$tools/corpus/published"
for crate in "candle-kernels 0.11.1" "candle-core 0.11.1" "candle-nn 0.11.1" "tract-cuda 0.23.10" \
    "oxibonsai-kernels 0.2.3" "cudarc 0.19.10"; do
    read -r name version <<<"$crate"
    ln -sfn "$(published_crate "$name" "$version")" "$tools/corpus/published/$name"
done

export PATH=${CARGO_TARGET_DIR:-$root/target}/release:$PATH CARGO_TARGET_DIR=$tools/corpus/target
export CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
cd "$tools/corpus"
PYTHONPATH=$root/scripts python3 -B -m corpus "$@"
