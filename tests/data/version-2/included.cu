extern "C" __global__ void mark(int *flags) { flags[threadIdx.x] = 1; }
