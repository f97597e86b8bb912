// A grid of 70,000 blocks reaches both ends of a 136 MiB buffer, as bytes, words and atomics.
#include "show.h"

__global__ void mark(unsigned *words, size_t count) {
  size_t at = (size_t)blockIdx.x * (count - 1) / (gridDim.x - 1);
  if (threadIdx.x == 0) words[at] = blockIdx.x;
}
__global__ void gather(unsigned char *bytes, size_t size, unsigned long long *out) {
  size_t at = (size_t)blockIdx.x * (size / 4 - 1) / (gridDim.x - 1) * 4;
  atomicAdd(out, bytes[at + threadIdx.x] << 8 * threadIdx.x);
  if (at + 4 == size && threadIdx.x == 0) out[1] = atomicMax((unsigned *)(bytes + at), 1u << 20);
}

int main() {
  size_t count = 34 << 20;
  unsigned *words = zeros<unsigned>(count);
  unsigned long long *out = zeros<unsigned long long>(2);
  mark<<<70000, 2>>>(words, count);
  gather<<<70000, 1>>>((unsigned char *)words, 4 * count, out);
  show(out, 1, 2);
  show(words + count - 2, 1, 2);
}
