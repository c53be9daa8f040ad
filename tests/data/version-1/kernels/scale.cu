// Multiplies each item by a factor: one kernel for each type.
#define SCALE(name, T)                                           \
    extern "C" __global__ void name(T *x, T factor, unsigned n) { \
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;      \
        if (i < n) x[i] *= factor;                               \
    }

SCALE(scale_f32, float)
SCALE(scale_f64, double)
