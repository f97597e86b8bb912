// Two-dimensional copies from device code, and copies of odd bytes, ordered by an event.
#include <cstdio>

__global__ void add(unsigned char *bytes, int amount) { bytes[threadIdx.x] += amount; }

__global__ void parent(unsigned char *from, unsigned char *to, unsigned char *odd) {
  cudaStream_t first, second;
  cudaEvent_t done;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
  add<<<1, 48, 0, first>>>(from, 100);
  cudaEventRecord(done, first);
  cudaStreamWaitEvent(second, done, 0);
  cudaMemcpy2DAsync(to + 1, 8, from + 2, 12, 5, 4, cudaMemcpyDeviceToDevice, second);
  cudaMemset2DAsync(to + 2, 8, 0, 2, 3, second);
  cudaMemcpyAsync(odd + 3, from + 1, 7, cudaMemcpyDeviceToDevice, second);
  add<<<1, 16, 0, cudaStreamTailLaunch>>>(odd, 1);
}

int main() {
  unsigned char host[96], *data;
  for (int i = 0; i < 96; i++) host[i] = i;
  cudaMalloc(&data, sizeof host);
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  parent<<<1, 1>>>(data, data + 48, data + 80);
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  for (int i = 48; i < 96; i++) printf("%d%c", host[i], i % 8 == 7 ? '\n' : ' ');
}
