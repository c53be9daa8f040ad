#include <cooperative_groups.h>

// Divides x by its sum, which it leaves in *total. *total starts at 0, and the block is whole warps.
extern "C" __global__ void normalize(float *x, float *total, unsigned n) {
    unsigned first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
    float own = 0.0f;
    for (unsigned i = first; i < n; i += stride) own += x[i];
    for (int lanes = 16; lanes > 0; lanes /= 2) own += __shfl_down_sync(~0u, own, lanes);
    if (threadIdx.x % 32 == 0) atomicAdd(total, own);

    cooperative_groups::this_grid().sync();

    float sum = *(volatile float *)total;
    for (unsigned i = first; i < n; i += stride) x[i] /= sum;
}
