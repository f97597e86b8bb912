// A bitonic sort of structs with 64-bit keys in dynamic shared memory, with the warp's steps by shuffle.
#include "show.h"

struct Item { long long key; short origin; };
__device__ bool operator<(const Item &a, const Item &b) { return a.key != b.key ? a.key < b.key : a.origin < b.origin; }

__global__ void sort(const long long *keys, int *order) {
  extern __shared__ Item items[];
  unsigned t = threadIdx.x;
  Item mine = {keys[t], short(t)};
  for (unsigned size = 2; size <= blockDim.x; size *= 2)
    for (unsigned stride = size / 2; stride > 0; stride /= 2) {
      Item other;
      if (stride < warpSize) {
        other = {__shfl_xor_sync(~0u, mine.key, stride), (short)__shfl_xor_sync(~0u, mine.origin, stride)};
      } else {
        items[t] = mine;
        __syncthreads();
        other = items[t ^ stride];
        __syncthreads();
      }
      if ((other < mine) == (!(t & size) == !(t & stride))) mine = other;
    }
  order[t] = mine.origin;
}

int main() {
  int *order = zeros<int>(512);
  sort<<<1, 512, 512 * sizeof(Item)>>>(filled<long long>(512, [](int i) { return i % 300 * 0x9e3779b97f4a7c15ull; }), order);
  show(order, 1, 10);
  show_hash(order, 2048);
}
