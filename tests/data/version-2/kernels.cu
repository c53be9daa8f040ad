#include "index.h"

extern "C" __global__ void crop(const float *src, float *dst, int width, int height) {
    int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) dst[y * width + x] = src[y * width + x];
}

extern "C" __global__ void sweep(float *dst, int n) {
    for (int i = INDEX; i < n; i += blockDim.x * gridDim.x) dst[i] = 0;
}

extern "C" __global__ void total(const float *src, float *dst) {
    __shared__ float sums[1024];
    sums[threadIdx.x] = src[INDEX];
    for (unsigned half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (!threadIdx.x) dst[blockIdx.x] = sums[0];
}

namespace ops {
struct Span { int start; long len; };
template <class T> __global__ void fill(T *out, Span span, int n) {
    if (INDEX * 4 < n) out[INDEX].x = span.len;
}
template __global__ void fill(float4 *, Span, int);
}
