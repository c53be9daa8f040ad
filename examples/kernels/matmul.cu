constexpr unsigned DEPTH = 256;

// product = a * b, all n by n and row-major. The block is square, and its side divides DEPTH.
extern "C" __global__ void __launch_bounds__(1024) matmul(const float *a, const float *b, float *product, unsigned n) {
    extern __shared__ float tiles[];
    unsigned tile = blockDim.x;
    float *a_row = tiles + threadIdx.y * DEPTH;
    float *b_column = tiles + tile * DEPTH + threadIdx.x;
    unsigned row = blockIdx.y * tile + threadIdx.y, column = blockIdx.x * tile + threadIdx.x;

    float sum = 0.0f;
    for (unsigned start = 0; start < n; start += DEPTH) {
        for (unsigned k = threadIdx.x; k < DEPTH; k += tile)
            a_row[k] = row < n && start + k < n ? a[size_t(row) * n + start + k] : 0.0f;
        for (unsigned k = threadIdx.y; k < DEPTH; k += tile)
            b_column[k * tile] = column < n && start + k < n ? b[size_t(start + k) * n + column] : 0.0f;
        __syncthreads();
#pragma unroll 4
        for (unsigned k = 0; k < DEPTH; k++) sum += a_row[k] * b_column[k * tile];
        __syncthreads();
    }
    if (row < n && column < n) product[size_t(row) * n + column] = sum;
}
