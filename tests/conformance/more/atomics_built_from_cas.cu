// Float maximum, byte add, short compare-and-swap and half add work beside each other in one allocation.
#include <cuda_fp16.h>
#include "show.h"

struct Totals { float most; unsigned char bytes[4]; unsigned short shorts[2]; __half halves[2]; double least; float sum; int last; };

__device__ void atomic_max(float *address, float value) {
  int old = __float_as_int(*address), assumed;
  do old = atomicCAS((int *)address, assumed = old, __float_as_int(fmaxf(value, __int_as_float(old))));
  while (assumed != old);
}
__device__ void atomic_min(double *address, double value) {
  unsigned long long *word = (unsigned long long *)address, old = *word, assumed;
  do { assumed = old; old = atomicCAS(word, assumed, __double_as_longlong(fmin(value, __longlong_as_double(assumed)))); } while (assumed != old);
}
__device__ void atomic_add(unsigned char *address, unsigned value) {
  atomicAdd((unsigned *)((size_t)address & ~size_t(3)), value << 8 * ((size_t)address & 3));
}

__global__ void run(Totals *totals) {
  __shared__ float partial;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) partial = 0;
  __syncthreads();
  atomicAdd_block(&partial, i * 0.25f);
  atomic_max(&totals->most, i * 37 % 101 - 0.5f);
  atomic_min(&totals->least, 1.0 / (i + 1) - 1);
  atomic_add(totals->bytes + i % 4, i % 3);
  unsigned short *counter = totals->shorts + i % 2, seen = 0, old;
  while ((old = atomicCAS(counter, seen, (unsigned short)(seen + i))) != seen) seen = old;
  atomicAdd(totals->halves + i % 2, __float2half(i % 2 + 0.5f));
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd_system(&totals->sum, partial), atomicExch(&totals->last, 9);
}

int main() {
  Totals *totals = zeros<Totals>(1);
  run<<<3, 40>>>(totals);
  show((unsigned *)totals, 1, 8);
}
