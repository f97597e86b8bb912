// cuBLAS for real numbers. Matrices are column-major. The kernels are plain CUDA, like any other.
// Their pointers have the names of the manual's arguments, by which findings call them.
#pragma once
#define CUBLAS_API_H_

#include <cuda_bf16.h>
#include <bgc/cublas/handle.h>
#include <bgc/cublas/vectors.h>
#include <bgc/cublas/rotations.h>
#include <bgc/cublas/matrices.h>
#include <bgc/cublas/mixed.h>
#include <bgc/cublas/versioned_names.h>
