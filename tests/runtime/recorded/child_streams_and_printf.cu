// Tail launches run in order after all else that their grid launched, at every depth.
#include <cstdio>

__device__ int trail[32], length;

__global__ void note(int id) {
  trail[atomicAdd(&length, 1)] = id;
  printf("note %d\n", id);
}

__global__ void middle(int id) {
  note<<<1, 1, 0, cudaStreamTailLaunch>>>(id + 3);
  note<<<1, 1>>>(id + 1);
  note<<<1, 1>>>(id + 2);
}

__global__ void top() {
  printf("top\n");
  middle<<<1, 1, 0, cudaStreamTailLaunch>>>(20);
  note<<<1, 1, 0, cudaStreamTailLaunch>>>(30);
  middle<<<1, 1, 0, cudaStreamFireAndForget>>>(10);
}

__global__ void countdown(int *left, long long *sum) {
  *sum += *left;
  if (--*left) countdown<<<1, 1, 0, cudaStreamTailLaunch>>>(left, sum);
}

int main() {
  top<<<1, 1>>>();
  cudaDeviceSynchronize();
  int *left, start = 1500;
  long long *sum, total;
  cudaMalloc(&left, sizeof start);
  cudaMalloc(&sum, sizeof total);
  cudaMemcpy(left, &start, sizeof start, cudaMemcpyHostToDevice);
  cudaMemset(sum, 0, sizeof total);
  countdown<<<1, 1>>>(left, sum);
  printf("status %d\n", cudaMemcpy(&total, sum, sizeof total, cudaMemcpyDeviceToHost));
  printf("sum %lld\n", total);
}
