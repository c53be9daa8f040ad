# Sourced by the other scripts: installs what they need under one folder, once.
# LAUNCH_CONFIG_TOOLS moves that folder. Needs pip for CUDA and micromamba for Rust.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=${LAUNCH_CONFIG_TOOLS:-$root/target/tools}
mkdir -p "$tools"

pip_into() {
    local dir=$1
    shift
    [ -e "$dir/.done" ] && return
    python3 -m pip install --quiet --upgrade --target "$dir" "$@" >&2
    touch "$dir/.done"
}

# Puts NVIDIA's nvcc, ptxas and cuobjdump on the path, with NVRTC beside them. They run without a GPU.
use_cuda() {
    # The version is pinned, since the locks that are checked in name their compiler.
    pip_into "$tools/cuda-13.5.37" nvidia-cuda-nvcc==13.5.37 nvidia-{nvvm,cuda-crt,cuda-nvrtc}==13.5.79 \
        nvidia-cuda-{runtime,cuobjdump}==13.5.76 nvidia-cuda-cccl==13.3.5.0.6
    export CUDA_HOME=$tools/cuda-13.5.37/nvidia/cu13
    export PATH=$CUDA_HOME/bin:$PATH
    # cudarc's build script stops at an nvcc that is newer than it knows.
    export CUDARC_CUDA_VERSION=13000
}

# Sets `ptxas12` to a CUDA 12 ptxas, which writes the old ELF ABI up to sm_90.
use_ptxas12() {
    pip_into "$tools/cuda-12" nvidia-cuda-nvcc-cu12==12.9.86
    ptxas12=$tools/cuda-12/nvidia/cuda_nvcc/bin/ptxas
}

# Sets `NVRTC_12` to the folder of CUDA 12's NVRTC.
use_nvrtc12() {
    pip_into "$tools/nvrtc-12" nvidia-cuda-nvrtc-cu12==12.9.86
    export NVRTC_12=$tools/nvrtc-12/nvidia/cuda_nvrtc
}

# Prints each package whose lock is checked in. Those in `tests/data` are samples of older versions, and never change.
locked_packages() {
    (cd "$root" && find examples tests/fixtures -name launch-config.lock -not -path '*/target/*' -exec dirname {} +)
}

# Relabels PTX on standard input with the newest version that `ptxas12` reads.
for_ptxas12() {
    sed 's/^\.version .*/.version 8.8/'
}

# Prints the folder of a Rust toolchain of the given version, with rust-analyzer, rust-src, and the standard
# library for Windows.
rust_toolchain() {
    local dir=$tools/rust-$1
    if [ ! -e "$dir/.done" ]; then
        rm -rf "$dir"
        micromamba create --yes --quiet --prefix "$dir" --channel conda-forge --no-deps \
            "rust=$1" "rust-src=$1" "rust-std-$(uname -m)-unknown-linux-gnu=$1" \
            "rust-std-x86_64-pc-windows-msvc=$1" >&2 || return
        touch "$dir/.done"
    fi
    echo "$dir"
}

# Prints the folder that holds the source of a published crate: `published_crate NAME VERSION`.
published_crate() {
    (cd / && cargo info --quiet "$1@$2" >/dev/null) || return
    ls -d "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$1-$2" | head -n 1
}
