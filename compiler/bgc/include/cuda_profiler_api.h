// `--profile` covers every launch, so there is nothing to start or stop.
#pragma once

__host__ inline cudaError_t cudaProfilerStart() { return cudaSuccess; }
__host__ inline cudaError_t cudaProfilerStop() { return cudaSuccess; }
