#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define BLOCK 256
#define SEED 1

__global__ void saxpy(float a, const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void sumBlocks(const float *y, float *sums, int n) {
  __shared__ float partial[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? y[i] : 0.0f;
  __syncthreads();
  for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
    if (t < stride) partial[t] += partial[t + stride];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

int main() {
  const int n = 1 << 20, blocks = (n + BLOCK - 1) / BLOCK;
  size_t bytes = n * sizeof(float);
  float *x = (float *)malloc(bytes), *y = (float *)malloc(bytes);
  float *sums = (float *)malloc(blocks * sizeof(float));
  for (int i = 0; i < n; ++i) {
    x[i] = (i + SEED) % 100;
    y[i] = i % 7;
  }

  float *dX, *dY, *dSums;
  cudaMalloc(&dX, bytes);
  cudaMalloc(&dY, bytes);
  cudaMalloc(&dSums, blocks * sizeof(float));
  cudaMemcpy(dX, x, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dY, y, bytes, cudaMemcpyHostToDevice);
  saxpy<<<blocks, BLOCK>>>(2.0f, dX, dY, n);
  sumBlocks<<<blocks, BLOCK>>>(dY, dSums, n);
  cudaError_t status = cudaMemcpy(sums, dSums, blocks * sizeof(float), cudaMemcpyDeviceToHost);
  if (status != cudaSuccess) printf("%s\n", cudaGetErrorString(status));

  int wrong = 0;
  for (int block = 0; block < blocks; ++block) {
    float sum = 0.0f;
    for (int i = block * BLOCK; i < (block + 1) * BLOCK; ++i) sum += 2.0f * x[i] + y[i];
    if (sum != sums[block]) ++wrong;
  }
  printf("seed %d: %d wrong\n", SEED, wrong);

  cudaFree(dX);
  cudaFree(dY);
  cudaFree(dSums);
  free(x);
  free(y);
  free(sums);
}
