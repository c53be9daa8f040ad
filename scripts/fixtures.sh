#!/usr/bin/env bash
# Rebuilds the compiled files that are checked in: the test fixtures, the examples' PTX, and their locks.
set -euo pipefail
source "$(dirname "$0")/tools.sh"
use_cuda
use_ptxas12

# An older driver refuses PTX of a newer version than its own, and these kernels use nothing newer.
portable_ptx() { # source, output
    nvcc -ptx -arch=compute_75 -std=c++17 "$1" -o - | sed 's/^\.version .*/.version 7.0/' >"$2"
    ptxas -arch=sm_75 "$2" -o /dev/null
}

cd "$root/tests/fixtures"
for sm in 86 90 120; do
    nvcc -cubin -arch="sm_$sm" -Xptxas -v kernels.cu -o "kernels.sm_$sm.cubin" 2>"kernels.sm_$sm.log"
done
nvcc -cubin -arch=sm_90a -Xptxas -v kernels.cu -o kernels.sm_90a.cubin 2>kernels.sm_90a.log
nvcc -ptx -arch=compute_90 kernels.cu -o kernels.ptx
for_ptxas12 <kernels.ptx >"$tools/relabelled.ptx"
"$ptxas12" -v -arch=sm_90 "$tools/relabelled.ptx" -o cuda12.sm_90.cubin 2>cuda12.sm_90.log
ptxas -v -arch=sm_86 exact.ptx -o exact.sm_86.cubin 2>exact.sm_86.log

targets=(-gencode arch=compute_86,code=sm_86 -gencode 'arch=compute_90,code=[sm_90,compute_90]')
nvcc -fatbin "${targets[@]}" --compress-mode=none kernels.cu -o plain.fatbin
nvcc -fatbin "${targets[@]}" --compress-mode=speed -Xfatbin -compress-all kernels.cu -o lz4.fatbin
nvcc -fatbin "${targets[@]}" --compress-mode=size -Xfatbin -compress-all kernels.cu -o zstd.fatbin

host=(-arch=sm_86 --compress-mode=size -Xfatbin -compress-all -Xcompiler -fPIC)
nvcc -c "${host[@]}" kernels.cu -o kernels.o
nvcc -c "${host[@]}" second.cu -o "$tools/second.o"
strip --strip-unneeded kernels.o "$tools/second.o"
rm -f libkernels.a
ar rcD libkernels.a kernels.o "$tools/second.o"
cc -shared -s kernels.o "$tools/second.o" -o libkernels.so

nvcc -cubin -arch=sm_90 clusters.cu -o clusters.sm_90.cubin
nvcc -ptx -arch=compute_90 clusters.cu -o clusters.ptx
nvcc -ptx -arch=compute_75 needs.cu -o needs.ptx
portable_ptx dry_run.cu dry_run.ptx
nvcc -ptx -arch=sm_86 ../../ptx/tests/data/tricky.cu -o ../../ptx/tests/data/tricky.ptx
nvcc -ptx -w -arch=sm_120 ../../ptx/tests/data/working.cu -o ../../ptx/tests/data/working.ptx
ptxas -arch=sm_75 prototype.ptx -o /dev/null
for sm in 87 100a; do
    "$ptxas12" -arch="sm_$sm" exact.ptx -o "cuda12.sm_$sm.cubin"
done

# Relocatable code, before and after the device link.
link() { # output, targets
    nvcc -dc -DHELPER "${@:2}" -Xptxas -v linked.cu -o helper.o
    nvcc -dc "${@:2}" -Xptxas -v linked.cu -o outer.o
    nvcc -dlink "${@:2}" -Xnvlink -v helper.o outer.o "-${1##*.}" -o "$1"
    rm helper.o outer.o
}
link linked.cubin -arch=sm_86 2>linked.log
# nvlink notes its command line, which has the toolkit's path.
perl -0777 -pi -e 's/(?<=-L )([^ \0]+)/"x" x length $1/e' linked.cubin
nvcc -cubin -rdc=true -arch=sm_86 linked.cu -o unlinked.cubin
link "$tools/linked.fatbin" -gencode arch=compute_86,code=sm_86 -gencode arch=compute_90,code=sm_90 2>&1 |
    grep '^nvlink' >nvlink.log
cuobjdump -res-usage "$tools/linked.fatbin" | grep -v '^identifier' >linked.usage
cuobjdump -res-usage kernels.sm_90.cubin >kernels.sm_90.usage

nvcc -cubin -arch=sm_86 -Xptxas -v locked/family.cu -o /dev/null 2>family.sm_86.log

# Compile times differ from run to run.
sed -i '/Compile time/d' ./*.log

cd "$root/examples"
for source in kernels/*.cu prepared/kernels/saxpy.cu; do
    portable_ptx "$source" "${source%.cu}.ptx"
done

cd "$root"
for package in $(locked_packages); do
    cargo run --quiet --bin launch-config -- prepare --manifest-path "$package/Cargo.toml"
done
