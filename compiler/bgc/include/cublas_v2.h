// cuBLAS for real numbers. Matrices are column-major. The kernels are plain CUDA, like any other.
// Their pointers have the names of the manual's arguments, by which findings call them.
#pragma once

#include <cuda_bf16.h>
#include <bgc/cublas/handle.h>
#include <bgc/cublas/vectors.h>
#include <bgc/cublas/rotations.h>
#include <bgc/cublas/matrices.h>

// The library's own names for these, which editors complete to.
#define cublasCreate_v2 cublasCreate
#define cublasDestroy_v2 cublasDestroy
#define cublasSetStream_v2 cublasSetStream
#define cublasSaxpy_v2 cublasSaxpy
#define cublasDaxpy_v2 cublasDaxpy
#define cublasSdot_v2 cublasSdot
#define cublasDdot_v2 cublasDdot
#define cublasSscal_v2 cublasSscal
#define cublasDscal_v2 cublasDscal
#define cublasSgemv_v2 cublasSgemv
#define cublasDgemv_v2 cublasDgemv
#define cublasSgemm_v2 cublasSgemm
#define cublasDgemm_v2 cublasDgemm
