// A thread sees the errors of its own bad launches and calls, and the kernel carries on.
#include <cstdio>

__global__ void mark(int *out) { *out += 1; }

__global__ void parent(int *out, int *spare, int none) {
  mark<<<none, 1>>>(out);
  printf("no blocks: %d %d", cudaPeekAtLastError(), cudaPeekAtLastError());
  cudaError_t error = cudaGetLastError();
  printf(" %d %s: %s\n", error, cudaGetErrorName(error), cudaGetErrorString(error));
  printf("cleared: %d\n", cudaGetLastError());
  mark<<<1, 2048>>>(out);
  printf("large block: %d\n", cudaGetLastError());
  mark<<<1, dim3(1, 1, 65)>>>(out);
  printf("deep block: %d\n", cudaGetLastError());
  mark<<<dim3(1, 70000), 1>>>(out);
  printf("tall grid: %d\n", cudaGetLastError());
  mark<<<1, 1, 1 << 20>>>(out);
  printf("shared: %d\n", cudaGetLastError());
  mark<<<1, 1>>>(out);
  error = cudaGetLastError();
  printf("good: %d %s: %s\n", error, cudaGetErrorName(error), cudaGetErrorString(error));
  error = cudaMemcpyAsync(spare, spare + 1, 4, cudaMemcpyHostToDevice);
  printf("direction: %d %d\n", error, cudaGetLastError());
  error = cudaMemcpyAsync(spare, spare + 1, 4, cudaMemcpyDefault);
  printf("default: %d %d\n", error, cudaGetLastError());
  printf("empty copy: %d\n", cudaMemcpyAsync(spare, spare + 1, 0, cudaMemcpyDeviceToDevice));
  cudaStream_t stream;
  error = cudaStreamCreateWithFlags(&stream, cudaStreamDefault);
  printf("blocking stream: %d %d\n", error, cudaGetLastError());
  cudaEvent_t event;
  error = cudaEventCreateWithFlags(&event, cudaEventDefault);
  printf("timed event: %d %d\n", error, cudaGetLastError());
  int device = -1, count = -1;
  cudaGetDevice(&device);
  cudaGetDeviceCount(&count);
  printf("device %d of %d\n", device, count);
}

int main() {
  int *out, result;
  cudaMalloc(&out, 16);
  cudaMemset(out, 0, 16);
  parent<<<1, 1>>>(out, out + 1, 0);
  printf("host: %d\n", cudaDeviceSynchronize());
  cudaMemcpy(&result, out, 4, cudaMemcpyDeviceToHost);
  printf("ran %d\n", result);
}
