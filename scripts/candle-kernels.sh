#!/usr/bin/env bash
# Compiles the published candle-kernels for four targets with a CUDA 13 and a CUDA 12 ptxas, and
# compares what kernel-info reads from each cubin with what `ptxas -v` printed for it.
set -euo pipefail
source "$(dirname "$0")/tools.sh"
use_cuda
use_ptxas12

source_dir=$(published_crate candle-kernels 0.11.1)/src
out=$tools/candle-kernels
mkdir -p "$out"

assemble() { # ptxas, PTX file, target, output stem
    [ -e "$4.cubin" ] || "$1" -v -arch="sm_$3" "$2" -o "$4.cubin" 2>"$4.log"
}

for source in "$source_dir"/*.cu "$source_dir"/*/*.cu; do
    for sm in 75 86 90 120; do
        stem=$out/$(basename "$source" .cu).sm_$sm
        # The flags of candle's own build script.
        flags=(--expt-relaxed-constexpr -std=c++17 -O3)
        [ "$sm" -ge 80 ] || flags+=(-DNO_BF16_KERNEL)
        [ -e "$stem.ptx" ] || nvcc -w -ptx -arch="compute_$sm" "${flags[@]}" "$source" -o "$stem.ptx"
        assemble ptxas "$stem.ptx" "$sm" "$stem.cuda13"
        for_ptxas12 <"$stem.ptx" >"$out/relabelled"
        assemble "$ptxas12" "$out/relabelled" "$sm" "$stem.cuda12" ||
            echo "left out, as CUDA 12 lacks an instruction in it: $(basename "$stem")"
    done
done

cd "$root"
CUBINS_WITH_LOGS=$out cargo test --release -p launch-config-tests --test kernel_info -- \
    --ignored --nocapture a_folder_of_cubins_agrees_with_ptxas
