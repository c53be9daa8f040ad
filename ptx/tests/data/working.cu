// Kernels of everyday shapes, whose right launches look wrong at first sight. working.csv launches them.
#include <cassert>
#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

// nvcc makes one load of 16 bytes for the last three floats.
KERNEL seven(const float* x, float* y) { float4 v = *(const float4*)x; y[0] = v.x * v.y + v.z * v.w + x[4] * x[5] + x[6]; }

// In each of these, a launched thread does what the first thread past the launch would do.
KERNEL interleaved(float* y, int n) { int i = INDEX * 2 + blockIdx.y; if (i < n) y[i] = 1; }
KERNEL overlapping(float* y, int n) { int i = blockIdx.x * 254 + threadIdx.x; if (i < n) y[i] = 1; }
KERNEL mirrored(float* y, int n) { int i = INDEX; if (i < n) y[i] = y[n - 1 - i] = 1; }
KERNEL leftover(float* y, int n) { int i = INDEX; if (i < n) y[i] = 1; if (!blockIdx.x && threadIdx.x < n % 256) y[n - 1 - threadIdx.x] = 2; }
KERNEL faces(float* y, int w, int h) {
    int x = INDEX, row = ROW;
    if (x > w || row >= h) return;
    y[row * (w + 1) + x] = 1;
    if (x == w - 1) y[row * (w + 1) + w] = 0;
}

// The test only chooses what is stored.
KERNEL masked(const float* x, float* y, int kept) { int i = INDEX; if (i < kept) y[i] = __expf(x[i]); else y[i] = 0; }

// A count can be as large as an address.
KERNEL reversed(const char* x, char* y, size_t n) { size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] = x[n - 1 - i]; }

KERNEL asserting(const int* x, float* y, int n) { int i = INDEX; if (i < n) { assert(x[i] >= 0); y[i] = x[i]; } }

KERNEL interior(float* y, int w, int h) { int x = INDEX, row = ROW; if (x > 0 && row > 0 && x < w - 1 && row < h - 1) y[row * w + x] = 1; }

KERNEL colours(char* y, int w, int h) { int x = INDEX, row = ROW; if (x < w && row < h) for (int c = 0; c < 3; c++) y[3 * (row * w + x) + c] = c; }

// The second array is found by rounding an address.
KERNEL rounded(float* y) {
    extern __shared__ float first[];
    float* second = (float*)((size_t)(first + blockDim.x) + 15 & ~15ull);
    first[threadIdx.x] = 1, second[threadIdx.x] = 2;
    __syncthreads();
    y[threadIdx.x] = first[0] + second[1];
}

// For cc 12.0, nvcc loads the three bytes together with their padding.
struct __align__(4) Three { unsigned char a, b, c; };
KERNEL padded(Three three, char* y) { y[three.a * three.b + three.c] = 1; }
