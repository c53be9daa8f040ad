// Runs NVIDIA's calculator over the queries of model.rs, in one call, so that it can be inlined as ours is.
#include <cstdint>
#include <cuda_occupancy.h>

struct Query {
    uint32_t device, regs, static_smem, dynamic_smem, threads;
};

static cudaOccDeviceProp devices[64];

extern "C" void set_device(uint32_t index, const uint32_t *limits) {
    cudaOccDeviceProp &device = devices[index];
    device.computeMajor = limits[0];
    device.computeMinor = limits[1];
    device.maxThreadsPerMultiprocessor = limits[2];
    device.regsPerBlock = limits[3];
    device.regsPerMultiprocessor = limits[4];
    device.sharedMemPerMultiprocessor = limits[5];
    device.sharedMemPerBlockOptin = limits[6];
    device.reservedSharedMemPerBlock = limits[7];
    device.maxThreadsPerBlock = 1024;
    device.sharedMemPerBlock = 48 * 1024;
    device.warpSize = 32;
    device.numSms = 1;
}

static cudaOccFuncAttributes kernel(const Query &query) {
    cudaOccFuncAttributes attributes;
    attributes.maxThreadsPerBlock = 1024;
    attributes.numRegs = query.regs;
    attributes.sharedSizeBytes = query.static_smem;
    attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    attributes.maxDynamicSharedSizeBytes = query.dynamic_smem;
    attributes.numBlockBarriers = 1;
    return attributes;
}

extern "C" void blocks(const Query *queries, size_t count, uint32_t *answers) {
    cudaOccDeviceState state;
    for (size_t i = 0; i < count; i++) {
        const Query &query = queries[i];
        cudaOccFuncAttributes attributes = kernel(query);
        cudaOccResult result;
        bool failed = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &devices[query.device], &attributes, &state,
                                                              query.threads, query.dynamic_smem);
        answers[i] = failed ? 0 : result.activeBlocksPerMultiprocessor;
    }
}

extern "C" void best_blocks(const Query *queries, size_t count, uint32_t *answers) {
    cudaOccDeviceState state;
    for (size_t i = 0; i < count; i++) {
        const Query &query = queries[i];
        cudaOccFuncAttributes attributes = kernel(query);
        int grid, block;
        bool failed = cudaOccMaxPotentialOccupancyBlockSize(&grid, &block, &devices[query.device], &attributes, &state,
                                                            size_t(query.dynamic_smem));
        answers[i] = failed ? 0 : block;
    }
}
