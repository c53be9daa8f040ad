#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
