#include <cooperative_groups.h>
#include <cstdio>
#include <cuda/barrier>
#include <cuda/pipeline>
namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__global__ void rotate(const int *in, int *out) {
  __shared__ Barrier barrier;
  __shared__ int ring[96];
  auto block = cg::this_thread_block();
  if (block.thread_rank() == 0) init(&barrier, block.size());
  block.sync();
  cuda::memcpy_async(block, ring, in, sizeof ring, barrier);
  barrier.arrive_and_wait();
  int t = threadIdx.x;
  for (int turn = 0; turn < 4; turn++) {
    if (turn == 2 && t >= 64) {
      barrier.arrive_and_drop();
      break;
    }
    int next = ring[(t + 37) % 96];
    Barrier::arrival_token token = barrier.arrive();
    next = next * 3 + turn;
    barrier.wait(static_cast<Barrier::arrival_token &&>(token));
    ring[t] = next;
    barrier.arrive_and_wait();
  }
  out[t] = ring[t];
}

__global__ void staged(const int *in, int *out) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ int stage[2][64];
  auto block = cg::this_thread_block();
  auto pipe = cuda::make_pipeline(block, &state);
  int sum = 0;
  for (int used = 0, fetched = 0; used < 5; used++) {
    for (; fetched < 5 && fetched < used + 2; fetched++) {
      pipe.producer_acquire();
      cuda::memcpy_async(block, stage[fetched % 2], in + 64 * fetched, sizeof stage[0], pipe);
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    sum = sum * 2 + stage[used % 2][63 - threadIdx.x];
    pipe.consumer_release();
  }
  out[threadIdx.x] = sum;
}

__global__ void specialised(const int *in, int *out) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ __align__(16) int stage[2][64];
  bool produces = threadIdx.x < 32;
  auto role = produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer;
  auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state, role);
  int sum = 0, t = threadIdx.x;
  for (int i = 0; i < 5; i++) {
    if (produces) {
      pipe.producer_acquire();
      cuda::memcpy_async(&stage[i % 2][2 * t], &in[64 * i + 2 * t], cuda::aligned_size_t<8>(8), pipe);
      pipe.producer_commit();
    } else {
      pipe.consumer_wait();
      sum = sum * 2 + stage[i % 2][t - 32];
      pipe.consumer_release();
    }
  }
  out[t] = sum;
}

__global__ void alone(const int *in, int *out) {
  __shared__ int4 tile[64];
  cuda::pipeline<cuda::thread_scope_thread> pipe = cuda::make_pipeline();
  pipe.producer_acquire();
  cuda::memcpy_async(&tile[threadIdx.x], &in[4 * threadIdx.x], sizeof(int4), pipe);
  pipe.producer_commit();
  cuda::pipeline_consumer_wait_prior<0>(pipe);
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x].z;
}

void show(const int *out, int count) {
  cudaDeviceSynchronize();
  unsigned hash = 0;
  for (int i = 0; i < count; i++) hash = hash * 31 + out[i];
  printf("%d %d %u\n", out[1], out[count - 1], hash);
}

int main() {
  int *in, *out;
  cudaMallocManaged(&in, 320 * sizeof(int));
  cudaMallocManaged(&out, 96 * sizeof(int));
  for (int i = 0; i < 320; i++) in[i] = i * i % 101;
  rotate<<<1, 96>>>(in, out), show(out, 96);
  staged<<<1, 64>>>(in, out), show(out, 64);
  specialised<<<1, 96>>>(in, out), show(out, 96);
  alone<<<1, 64>>>(in, out), show(out, 64);
}
