#!/usr/bin/env bash
# Runs the benchmarks with NVIDIA's tools at hand. Arguments go to `cargo bench`: `--bench launch`.
set -euo pipefail
source "$(dirname "$0")/tools.sh"
use_cuda
cd "$root"
cargo bench --quiet -p launch-config-tests -p launch-config-ptx "$@"
