// What the seeded kernels are written with. On a GPU these are plain accesses. On the CPU each is recorded by cpu.cpp.
struct Shape { char tag; int pitch; short pad[3]; };
#ifdef __CUDACC__
#define KERNEL extern "C" __global__ void
#define HELPER __device__ __noinline__
// The compiler may not drop a load whose result is unused.
template <class E> __device__ E get(const volatile E* p) { return *p; }
#define GET get
#define PUT(p, v) (*(p) = (v))
#define ADD(p, v) atomicAdd(p, v)
#define POPC __popc
#define ARRAYS __shared__ volatile float tile[256]; extern __shared__ float extra[];
#endif
template <class E> HELPER void put(E* y, long long at, E v) { PUT(y + at, v); }
HELPER long long place(Shape shape, int row, int column) { return (long long)row * shape.pitch + column; }
HELPER int steps(int n) { int count = 0; for (; n > 1; n = n % 2 ? n - 1 : n / 2) count++; return count; }
