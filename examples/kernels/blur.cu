// The mean of each pixel and its eight neighbours. The edge repeats.
extern "C" __global__ void blur(const float *image, float *blurred, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int dy = -1; dy <= 1; dy++) {
        const float *row = image + size_t(min(max(y + dy, 0), height - 1)) * width;
        for (int dx = -1; dx <= 1; dx++) sum += row[min(max(x + dx, 0), width - 1)];
    }
    blurred[size_t(y) * width + x] = sum / 9.0f;
}
