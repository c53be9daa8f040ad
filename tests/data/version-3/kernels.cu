#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL sweep(float *dst, int n) {
    for (int i = INDEX; i < n; i += blockDim.x * gridDim.x) dst[i] = 0;
}

KERNEL rows(const float *src, float *dst) {
    __shared__ float row[128];
    row[threadIdx.x] = src[blockIdx.x * 128 + threadIdx.x];
    __syncthreads();
    dst[blockIdx.x * 128 + threadIdx.x] = row[threadIdx.x ^ 1];
}

KERNEL pairs(float *data) {
    extern __shared__ float words[];
    words[threadIdx.x] = data[INDEX];
    __syncthreads();
    data[INDEX] = words[threadIdx.x ^ 1];
}

KERNEL once(int *data) { data[threadIdx.x] += 1; }

KERNEL tally(int *total) { atomicAdd(total, 1); }
