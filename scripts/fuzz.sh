#!/usr/bin/env bash
# Fuzzes each reader of kernel-info for some seconds: `fuzz.sh [SECONDS]`. Needs cargo-fuzz and nightly Rust.
set -euo pipefail
cd "$(dirname "$0")/.."

fuzz() { # reader, its seeds
    mkdir -p "fuzz/corpus/$1"
    (cd tests/fixtures && cp $2 "../../fuzz/corpus/$1")
    echo "== $1"
    # An image may have 2 GiB, and a growing vector may take twice what it holds.
    cargo +nightly fuzz run --debug-assertions read "fuzz/corpus/$1" -- \
        -max_total_time="$seconds" -timeout=20 -rss_limit_mb=6000
}

seconds=${1:-60}
fuzz cubin '*.cubin'
fuzz fatbin '*.fatbin'
fuzz host '*.o *.a *.so'
fuzz ptx '*.ptx'
fuzz log '*.log'
fuzz usage '*.usage'
