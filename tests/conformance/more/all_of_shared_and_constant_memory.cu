// A block uses 48 KiB of shared memory, static or dynamic, and reads 64 KiB of constants and a large argument.
#include "show.h"

struct Large { unsigned short values[200]; };
__constant__ int table[16384];

template <bool dynamic> __global__ void run(unsigned *out, Large large) {
  extern __shared__ unsigned flexible[];
  __shared__ unsigned fixed[dynamic ? 1 : 12288];
  unsigned *words = dynamic ? flexible : fixed, t = threadIdx.x, sum = 0;
  for (int i = t; i < 12288; i += blockDim.x) words[i] = table[(i * 5 + blockIdx.x) % 16384] + large.values[i % 200];
  __syncthreads();
  atomicAdd(&words[t * 97 % 50], 1);
  ((unsigned char *)words)[49151 - t] = t;
  __syncthreads();
  for (int i = t; i < 12288; i += blockDim.x) sum = sum * 3 + words[12287 - i];
  out[blockIdx.x * blockDim.x + t] = sum;
}

int main() {
  static int values[16384];
  Large large;
  for (int i = 0; i < 16384; i++) values[i] = i * i, large.values[i % 200] = i * 7;
  cudaMemcpyToSymbol(table, values, sizeof values);
  unsigned *out = zeros<unsigned>(3000);
  run<false><<<3, 1000>>>(out, large);
  show_hash(out, 12000);
  run<true><<<3, 1000, 49152>>>(out, large);
  show_hash(out, 12000);
}
