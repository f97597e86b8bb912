#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
#include <cuda/atomic>
#include <initializer_list>
namespace cg = cooperative_groups;

constexpr int N = 3001;

template <class T> __device__ T warp_sum(T v) {
  for (int d = 16; d; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  return v;
}

// Whole warps leave the loop at different turns, and the last one is padded with zeros.
__global__ void strided(const int *in, long long *out) {
  int padded = (N + 31) / 32 * 32;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < padded; i += gridDim.x * blockDim.x) {
    long long sum = warp_sum(i < N ? (long long)in[i] << 20 : 0ll);
    if (threadIdx.x % 32 == 0) atomicAdd((unsigned long long *)out, sum);
  }
}

template <unsigned Size> __global__ void with_syncwarp(const int *in, long long *out) {
  __shared__ int s[Size];
  unsigned t = threadIdx.x, i = blockIdx.x * Size + t;
  s[t] = i < N ? in[i] : 0;
  __syncthreads();
  for (unsigned d = Size / 2; d >= 32; d /= 2) {
    if (t < d) s[t] += s[t + d];
    __syncthreads();
  }
  if (t >= 32) return;
  for (unsigned d = 16; d; d /= 2) {
    int v = s[t] + s[t + d];
    __syncwarp();
    s[t] = v;
    __syncwarp();
  }
  if (t == 0) cuda::atomic_ref<long long, cuda::thread_scope_device>(*out).fetch_add(s[0], cuda::memory_order_relaxed);
}

// A scan in each warp with no barrier, as it was written before CUDA 9.
__global__ void in_step(const int *in, long long *out) {
  __shared__ volatile int s[4][48];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  if (lane < 16) s[warp][lane] = 0;
  volatile int *mine = &s[warp][16 + lane];
  *mine = in[threadIdx.x];
  for (int d = 1; d < 32; d *= 2) *mine += mine[-d];
  atomicXor((unsigned long long *)out, (unsigned long long)*mine << threadIdx.x % 40);
}

__device__ unsigned finished;
__global__ void last_block(const int *in, int *partial, long long *out) {
  __shared__ int sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  int mine = __reduce_add_sync(0xffffffff, i < N ? in[i] : 0);
  if (threadIdx.x % 32 == 0) atomicAdd_block(&sum, mine);
  __syncthreads();
  int blocks = gridDim.x * gridDim.y, ticket = 0;
  if (threadIdx.x == 0) {
    partial[blockIdx.y * gridDim.x + blockIdx.x] = sum;
    __threadfence();
    ticket = atomicInc(&finished, blocks - 1);
  }
  if (!__syncthreads_or(ticket == blocks - 1) || threadIdx.x >= 32) return;
  __threadfence();
  int total = warp_sum(threadIdx.x < blocks ? __ldcg(partial + threadIdx.x) : 0);
  if (threadIdx.x == 0) *out = total;
}

// Levels of a search, until the grid agrees that nothing changed.
__global__ void spread(int *depth, int *changed, long long *out) {
  cg::grid_group grid = cg::this_grid();
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int level = 0, reached = 0;
  for (;; level++) {
    for (int v = grid.thread_rank(); v < 500; v += grid.size())
      if (atomicAdd(&depth[v], 0) == level)
        for (int next : {(v * 2 + 1) % 500, (v * 7 + 3) % 500})
          if (atomicCAS(&depth[next], -1, level + 1) == -1) reached++, atomicExch(&changed[level], 1);
    grid.sync();
    if (!changed[level]) break;
  }
  reached = cg::reduce(warp, reached, cg::plus<int>());
  if (warp.thread_rank() == 0) atomicAdd((unsigned long long *)out, reached + (grid.thread_rank() ? 0 : 1000 * level));
}

int main() {
  int *in, *scratch;
  long long *out;
  cudaMallocManaged(&in, N * sizeof(int));
  cudaMallocManaged(&scratch, 64 * sizeof(int));
  cudaMallocManaged(&out, 6 * sizeof(long long));
  for (int i = 0; i < N; i++) in[i] = i * 37 % 1009;
  cudaMemset(out, 0, 6 * sizeof(long long));
  strided<<<3, 160>>>(in, out);
  with_syncwarp<1024><<<3, 1024>>>(in, out + 1);
  in_step<<<1, 128>>>(in, out + 2);
  for (int again = 0; again < 2; again++) last_block<<<dim3(3, 2), 512>>>(in, scratch, out + 3 + again);
  cudaMemset(in, -1, 500 * sizeof(int));
  cudaMemset(in, 0, sizeof(int));
  cudaMemset(scratch, 0, 64 * sizeof(int));
  long long *last = out + 5;
  void *arguments[] = {&in, &scratch, &last};
  cudaLaunchCooperativeKernel((void *)spread, 3, 64, arguments);
  cudaDeviceSynchronize();
  for (int i = 0; i < 6; i++) printf("%lld\n", out[i]);
}
