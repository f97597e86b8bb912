// cuBLAS for real numbers. Matrices are column-major. The kernels are plain CUDA, like any other.
#pragma once

#include <cuda_bf16.h>
#include <bgc/cublas/handle.h>
#include <bgc/cublas/vectors.h>
#include <bgc/cublas/matrices.h>
