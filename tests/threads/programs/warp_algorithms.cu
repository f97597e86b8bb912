#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
#include <cuda_fp16.h>
namespace cg = cooperative_groups;

__device__ int key(int t) { return (t * 73 + 19) % 97; }
__device__ int rank() { return threadIdx.y * blockDim.x + threadIdx.x; }

__global__ void bitonic(int *out) {
  int lane = rank() % 32, v = key(rank());
  for (int size = 2; size <= 32; size *= 2)
    for (int d = size / 2; d; d /= 2) {
      int other = __shfl_xor_sync(~0u, v, d);
      v = ((lane & size) == 0) == ((lane & d) == 0) ? min(v, other) : max(v, other);
    }
  out[rank()] = v;
}

__global__ void aggregated(int *out) {
  int t = rank();
  if (key(t) % 3 == 0) return;
  unsigned peers = __match_any_sync(__activemask(), key(t) % 5);
  if (t % 32 == __ffs(peers) - 1) atomicAdd(&out[key(t) % 5], __popc(peers));
  if (key(t) % 2) {
    cg::coalesced_group active = cg::coalesced_threads();
    int start = 0;
    if (active.thread_rank() == 0) start = atomicAdd(&out[5], active.size());
    atomicAdd(&out[6], active.shfl(start, 0) + active.thread_rank());
  }
}

// Groups of 8 lanes go round a different number of times.
__global__ void rows_of_eight(int *out) {
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  int v = key(rank());
  while (tile.any(v > 10 + (int)tile.meta_group_rank())) v = (v + tile.shfl_down(v, 1)) / 3;
  out[rank()] = cg::exclusive_scan(tile, v) + 1000 * cg::reduce(tile, v, cg::greater<int>());
}

struct Best { float value; short at; };
__global__ void arg_max(int *out) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  Best best = cg::reduce(warp, Best{key(rank()) * 0.5f, (short)rank()},
                         [](Best a, Best b) { return a.value > b.value || (a.value == b.value && a.at < b.at) ? a : b; });
  auto same = cg::labeled_partition(warp, key(rank()) % 4);
  auto side = cg::binary_partition(warp, rank() % 3 == 0);
  out[rank()] = best.at + 100 * cg::reduce(same, 1, cg::plus<int>()) + 10000 * cg::inclusive_scan(side, rank());
}

// The two halves of a warp shuffle in different branches, and lanes leave a loop one by one.
__global__ void halves(int *out) {
  int lane = rank() % 32, v = key(rank());
  switch (lane / 16) {
    case 0: v += __shfl_sync(0xffff, v, 15 - lane, 16); break;
    default: v -= __reduce_max_sync(0xffff0000, v);
  }
  unsigned mask = ~0u;
  for (int turn = 0;; turn++) {
    mask = __ballot_sync(mask, turn < lane % 5);
    if (turn >= lane % 5) break;
    v += __shfl_sync(mask, v, __ffs(mask) - 1) % 7;
  }
  out[rank()] = v;
}

__global__ void narrow_types(int *out) {
  __shared__ __half sums[4];
  __shared__ unsigned short owner[3];
  __shared__ unsigned long long widest;
  __shared__ double total;
  int t = rank();
  if (t < 4) sums[t] = __float2half(0.0f);
  if (t == 0) owner[0] = owner[1] = owner[2] = 0, widest = 0, total = 0;
  __syncthreads();
  half2 pair = __shfl_down_sync(~0u, __floats2half2_rn(t, -t), 3, 8);
  atomicAdd(&sums[t % 3], __float2half(0.5f));
  atomicCAS(&owner[t % 3], (unsigned short)0, (unsigned short)(t % 3 + 7));
  atomicMax(&widest, (unsigned long long)key(t) << 32 | t);
  atomicAdd(&total, t * 0.25);
  __syncthreads();
  out[t] = (int)__high2float(pair) + (int)__half2float(sums[t % 4]) * 100 + owner[t % 3] * 10000 + (int)widest + (int)total;
}

__global__ void warp_transpose(int *out) {
  __shared__ int tiles[3][32][5];
  int lane = rank() % 32, warp = rank() / 32, sum = 0;
  for (int turn = 0; turn <= warp; turn++) {
    for (int k = 0; k < 4; k++) tiles[warp][lane][k] = key(rank() + k + turn);
    __syncwarp();
    for (int k = 0; k < 4; k++) sum = sum * 2 + tiles[warp][lane / 4 + 8 * k][lane % 4];
    __syncwarp();
  }
  out[rank()] = sum;
}

int main() {
  void (*kernels[])(int *) = {bitonic, aggregated, rows_of_eight, arg_max, halves, narrow_types, warp_transpose};
  int *out, host[96];
  cudaMalloc(&out, sizeof host);
  for (auto kernel : kernels) {
    cudaMemset(out, 0, sizeof host);
    kernel<<<1, dim3(12, 8)>>>(out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    unsigned hash = 0;
    for (int value : host) hash = hash * 31 + value;
    printf("%d %d %d %u\n", host[0], host[6], host[95], hash);
  }
}
