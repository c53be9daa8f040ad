// Runs the seeded kernels on the CPU, one thread after another. No memory is behind their pointers: each access is only
// recorded, and a load gives a hash of its address.
#include <algorithm>
#include <cmath>
#include <cstdio>
using std::max, std::min;
struct Dim { unsigned x, y, z; } threadIdx, blockIdx, blockDim, gridDim;

// x, y, flags, tile and extra are 1 << 40 apart.
const int AREAS = 5;
template <class E> E* area(int index) { return (E*)((index + 1ull) << 40); }
long long reach[AREAS], seed, asked_area, asked_start, asked_end, asked_bytes;

unsigned touch(const void* pointer, int size) {
    long long index = ((long long)pointer >> 40) - 1, start = (long long)pointer % (1ll << 40);
    reach[index] = max(reach[index], start + size);
    for (long long at = max(start, asked_start); index == asked_area && at < min(start + size, asked_end); at++)
        asked_bytes |= 1ll << (at - asked_start);
    return seed == 0 ? 0 : seed == 1 ? 1 : (start * 2654435761u >> 7) % 3;
}
#define KERNEL void
#define HELPER
#define GET(p) touch(p, sizeof *(p))
#define PUT(p, v) ((void)(v), touch(p, sizeof *(p)))
#define ADD PUT
#define POPC __builtin_popcount
#define ARRAYS float *tile = area<float>(3), *extra = area<float>(4);
#include "kernels.cu"

// A line in has a kernel's number, its launch, and a thread with some bytes of an area, or else -1 for the area. The line
// out has how far each area is reached whatever the memory holds, and whether that thread touches those bytes.
int main() {
    long long kernel, n, m, k;
    Dim thread, block;
    while (scanf("%lld %u %u %u %u %lld %lld %lld %u %u %u %u %lld %lld %lld", &kernel, &gridDim.x, &gridDim.y, &blockDim.x,
                 &blockDim.y, &n, &m, &k, &thread.x, &thread.y, &block.x, &block.y, &asked_area, &asked_start, &asked_end) == 15) {
        long long least[AREAS], is_touched = 1;
        gridDim.z = blockDim.z = 1;
        for (seed = 0; seed < 3; seed++) {
            std::fill_n(reach, AREAS, asked_bytes = 0);
            threadIdx = {thread.x, thread.y, 0}, blockIdx = {block.x, block.y, 0};
            if (asked_area >= 0) run(kernel, n, m, k);
            else
                for (blockIdx.y = 0; blockIdx.y < gridDim.y; blockIdx.y++)
                    for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++)
                        for (threadIdx.y = 0; threadIdx.y < blockDim.y; threadIdx.y++)
                            for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++) run(kernel, n, m, k);
            is_touched &= asked_bytes == (1ll << (asked_end - asked_start)) - 1;
            for (int at = 0; at < AREAS; at++) least[at] = seed ? min(least[at], reach[at]) : reach[at];
        }
        for (long long bytes : least) printf("%lld ", bytes);
        printf("%lld\n", is_touched);
        fflush(stdout);
    }
}
