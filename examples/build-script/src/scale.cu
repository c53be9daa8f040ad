// Lower the bounds to 128, or make n a size_t, and the next `cargo check` fails.
extern "C" __global__ void __launch_bounds__(512) scale(float *x, float factor, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= factor;
}
