// What a fill issued from device code writes, for each value, alignment and size.
#include <cstdio>

__global__ void fill(unsigned char *to, int value, int size, bool own_stream, int *status) {
  cudaStream_t stream = 0;
  if (own_stream) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  *status = cudaMemsetAsync(to, value, size, stream);
  if (own_stream) cudaStreamDestroy(stream);
}

int main() {
  const int total = 1 << 16;
  static unsigned char host[total];
  unsigned char *data;
  int *status, code;
  cudaMalloc(&data, total);
  cudaMalloc(&status, sizeof code);
  int values[] = {0, 1, 0x5a, 0xff, -1, 0x1234};
  int shapes[][2] = {{0, 32}, {0, 3}, {1, 6}, {4, 12}, {16, 40000}};
  for (int value : values)
    for (auto &shape : shapes) {
      cudaMemset(data, 7, total);
      fill<<<1, 1>>>(data + shape[0], value, shape[1], shape[0] != 4, status);
      cudaMemcpy(host, data, total, cudaMemcpyDeviceToHost);
      cudaMemcpy(&code, status, sizeof code, cudaMemcpyDeviceToHost);
      int changed = 0;
      for (int i = 0; i < total; i++) changed += host[i] != 7;
      printf("value %d at %d size %d: status %d, %d changed:", value, shape[0], shape[1], code, changed);
      for (int i = 0; i < 8; i++) printf(" %d", host[shape[0] + i]);
      printf("\n");
    }
}
