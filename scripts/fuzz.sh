#!/usr/bin/env bash
# Fuzzes each reader, and the dry run, for some seconds, or only one: `fuzz.sh [SECONDS [READER]]`.
# Needs cargo-fuzz and nightly Rust.
set -euo pipefail
source "$(dirname "$0")/tools.sh"
cd "$root"

fuzz() { # reader, its seeds, the target if it is not `read`
    [ "${chosen:-$1}" = "$1" ] || return 0
    mkdir -p "fuzz/corpus/$1"
    (cd tests/fixtures && cp $2 "../../fuzz/corpus/$1")
    echo "== $1"
    # An image may have 2 GiB, and a growing vector may take twice what it holds.
    cargo +nightly fuzz run --debug-assertions "${3:-read}" "fuzz/corpus/$1" -- \
        -max_total_time="$seconds" -timeout=20 -rss_limit_mb=6000
}

seconds=${1:-60} chosen=${2:-}
fuzz cubin '*.cubin'
fuzz fatbin '*.fatbin'
fuzz host '*.o *.a *.so'
fuzz ptx '*.ptx'
fuzz log '*.log'
fuzz usage '*.usage'
fuzz lock 'locked/*.lock'

# A debug build names the folder that it was made in, so this seed is not checked in.
use_cuda
nvcc -cubin -G -w -arch=sm_86 tests/fixtures/locked/types.cu -o "$tools/types.cubin"
fuzz types "$tools/types.cubin" types

for source in tests/fixtures/{launches/launches,needs}.cu examples/kernels/*.cu; do
    nvcc -ptx -lineinfo -arch=compute_90 "$source" -o "$tools/seed-$(basename "$source" .cu).ptx"
done
fuzz assumptions "*.ptx $tools/seed-*.ptx" assumptions

# One kernel a seed, since a mutation of the rest of a module would not be run.
for kernel in $(sed -n 's/^.visible .entry \(\w*\).*/\1/p' ptx/tests/data/tricky.ptx); do
    sed -n "/^.version/p; /^.extern/p; /^.func/,/^}/p; /entry $kernel(/,/^}/p" ptx/tests/data/tricky.ptx >"$tools/seed-$kernel.ptx"
done
fuzz parser "*.ptx $tools/seed-*.ptx" parser
fuzz dry_run "$tools/seed-*.ptx" dry_run
