#pragma once

typedef struct CUstream_st *cudaStream_t;
__host__ cudaError_t cudaDeviceSynchronize();
