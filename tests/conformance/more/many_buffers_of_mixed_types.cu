// Fifteen buffers of mixed widths, some aliased, are reached by a variadic kernel and by run-time choice.
#include "show.h"

template <class... T> __global__ void bump(int by, T *...arrays) { ((arrays[threadIdx.x] += T(by++ * threadIdx.x)), ...); }
struct Batch { float *rows[10]; int lengths[10]; };
__global__ void total(Batch batch, unsigned long long *counts, unsigned char *flags) {
  const float *row = batch.rows[blockIdx.x];
  if (threadIdx.x < batch.lengths[blockIdx.x]) atomicAdd(counts + blockIdx.x % 2, (unsigned long long)row[threadIdx.x] << 30);
  flags[blockIdx.x] = row == batch.rows[0];
}

int main() {
  Batch batch;
  for (int i = 0; i < 10; i++) batch.rows[i] = i == 7 ? batch.rows[0] : zeros<float>(7), batch.lengths[i] = 7 - i % 3;
  float **r = batch.rows;
  unsigned char *bytes = zeros<unsigned char>(10);
  short *shorts = zeros<short>(7);
  double *doubles = zeros<double>(7);
  long long *longs = zeros<long long>(7);
  bump<<<1, 7>>>(20, r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7], r[8], r[9], bytes, shorts, doubles, longs, zeros<int>(7));
  show_hash(bytes, 7), show_hash(shorts, 14), show(doubles, 1, 7), show(longs, 1, 7);
  unsigned long long *counts = zeros<unsigned long long>(2);
  total<<<10, 7>>>(batch, counts, bytes);
  show(counts, 1, 2), show_hash(bytes, 10);
}
