#pragma once

enum cudaError { cudaSuccess = 0 };
typedef cudaError cudaError_t;
