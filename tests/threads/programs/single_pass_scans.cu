#include <cstdio>

constexpr int THREADS = 128, BLOCKS = 7;

__device__ int block_scan(int value, int &total) {
  __shared__ int warps[THREADS / 32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int d = 1; d < 32; d *= 2) {
    int below = __shfl_up_sync(~0u, value, d);
    if (lane >= d) value += below;
  }
  if (lane == 31) warps[warp] = value;
  __syncthreads();
  total = 0;
  for (int w = 0; w < THREADS / 32; w++) {
    if (w < warp) value += warps[w];
    total += warps[w];
  }
  return value;
}

// Each block draws a ticket and waits for the one before it.
__global__ void domino(int *data, int *ticket, int *flags, volatile int *carries) {
  __shared__ int rank, carry;
  if (threadIdx.x == 0) rank = atomicAdd(ticket, 1);
  __syncthreads();
  int i = rank * THREADS + threadIdx.x, total, value = block_scan(data[i], total);
  if (threadIdx.x == 0) {
    while (rank > 0 && atomicAdd(&flags[rank], 0) == 0) {}
    __threadfence();
    carry = carries[rank];
    carries[rank + 1] = carry + total;
    __threadfence();
    atomicAdd(&flags[rank + 1], 1);
  }
  __syncthreads();
  data[i] = value + carry;
}

// The first warp looks back over 32 blocks at a time. A state is a flag and a sum in 64 bits.
__global__ void look_back(int *data, volatile unsigned long long *states) {
  __shared__ int carry;
  int i = blockIdx.x * THREADS + threadIdx.x, total, value = block_scan(data[i], total);
  if (threadIdx.x < 32) {
    if (threadIdx.x == 0) states[blockIdx.x] = 1ull << 32 | total;
    int other = (int)blockIdx.x - 1 - (int)threadIdx.x;
    unsigned long long state;
    do state = other >= 0 ? states[other] : 2ull << 32;
    while (__any_sync(~0u, state >> 32 == 0));
    unsigned nearest = __ffs(__ballot_sync(~0u, state >> 32 == 2)) - 1;
    int sum = threadIdx.x <= nearest ? (int)state : 0;
    for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
    if (threadIdx.x == 0) states[blockIdx.x] = 2ull << 32 | (sum + total), carry = sum;
  }
  __syncthreads();
  data[i] = value + carry;
}

// A barrier across the grid, made by hand.
__device__ unsigned arrived;
__device__ volatile unsigned generation;
__device__ void wait_for_all() {
  __syncthreads();
  if (threadIdx.x == 0) {
    unsigned seen = generation;
    __threadfence();
    if (atomicInc(&arrived, gridDim.x - 1) == gridDim.x - 1) generation = seen + 1;
    else while (generation == seen) {}
    __threadfence();
  }
  __syncthreads();
}

__global__ void two_phases(int *data, volatile int *sums) {
  int i = blockIdx.x * THREADS + threadIdx.x, total, value = block_scan(data[i], total);
  if (threadIdx.x == 0) sums[blockIdx.x] = total;
  wait_for_all();
  for (int b = 0; b < blockIdx.x; b++) value += sums[b];
  wait_for_all();
  data[i] = value;
}

int main() {
  int *data, *scratch, host[BLOCKS * THREADS];
  cudaMalloc(&data, sizeof host);
  cudaMalloc(&scratch, 256);
  for (int method = 0; method < 3; method++) {
    for (int i = 0; i < BLOCKS * THREADS; i++) host[i] = i % (7 + method);
    cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemset(scratch, 0, 256);
    if (method == 0) domino<<<BLOCKS, THREADS>>>(data, scratch, scratch + 8, scratch + 32);
    if (method == 1) look_back<<<BLOCKS, THREADS>>>(data, (unsigned long long *)scratch);
    if (method == 2) two_phases<<<BLOCKS, THREADS>>>(data, scratch);
    cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d %d %d %d\n", host[127], host[128], host[500], host[BLOCKS * THREADS - 1]);
  }
}
