// Two pointers that swap at each step may name global or shared memory, in a block of 1,024 threads.
#include "show.h"

template <class T> __device__ T *smooth(T *from, T *to, int steps) {
  int t = threadIdx.x, n = blockDim.x;
  for (int step = 0; step < steps; step++) {
    __syncthreads();
    to[t] = (from[(t + n - 1) % n] + 2 * from[t] + from[(t + 1) % n]) / 4;
    T *held = from; from = to; to = held;
  }
  return from;
}

__global__ void run(int *a, int *b, unsigned char *out, int steps) {
  __shared__ unsigned char tiles[2][1024];
  __shared__ int tile[1024];
  int t = threadIdx.x;
  int *result = smooth(smooth(a, b, steps), tile, steps);
  tiles[0][t] = result[t];
  out[t] = smooth(tiles[0], tiles[1], steps)[t];
}

int main() {
  unsigned char *out = zeros<unsigned char>(1024);
  for (int steps : {3, 4}) {
    run<<<1, 1024>>>(filled<int>(1024, [](int i) { return i * i % 999; }), zeros<int>(1024), out, steps);
    show_hash(out, 1024);
  }
}
