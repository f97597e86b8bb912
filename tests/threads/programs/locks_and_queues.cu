#include <cstdio>

struct Account { int lock; long long balance; };

__global__ void transfer(Account *accounts, int count) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, from = t % count, to = (t * 7 + 3) % count;
  if (from == to) return;
  Account *first = accounts + min(from, to), *second = accounts + max(from, to);
  while (atomicCAS(&first->lock, 0, 1) != 0) {}
  while (atomicCAS(&second->lock, 0, 1) != 0) {}
  __threadfence();
  *(volatile long long *)&accounts[from].balance -= 1000000007LL * t;
  *(volatile long long *)&accounts[to].balance += 1000000007LL * t;
  __threadfence();
  atomicExch(&second->lock, 0);
  atomicExch(&first->lock, 0);
}

__global__ void take_tickets(unsigned *out) {
  __shared__ unsigned next;
  __shared__ volatile unsigned serving, sum;
  if (threadIdx.x == 0) next = serving = sum = 0;
  __syncthreads();
  unsigned mine = atomicAdd(&next, 1);
  while (serving != mine) __nanosleep(20);
  __threadfence_block();
  sum = sum + threadIdx.x * threadIdx.x;
  __threadfence_block();
  serving = mine + 1;
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

// One warp fills a ring that another empties.
__global__ void ring(unsigned *out) {
  __shared__ volatile unsigned slots[4][32], head, tail;
  int lane = threadIdx.x % 32;
  if (threadIdx.x == 0) head = tail = 0;
  __syncthreads();
  unsigned hash = 0;
  for (unsigned i = 0; i < 11; i++) {
    if (threadIdx.x < 32) {
      while (i - tail >= 4) {}
      slots[i % 4][lane] = i * 100 + lane;
      __threadfence_block();
      __syncwarp();
      if (lane == 0) head = i + 1;
    } else {
      while (head <= i) {}
      __threadfence_block();
      hash = hash * 3 + slots[i % 4][31 - lane];
      __syncwarp();
      if (lane == 0) tail = i + 1;
    }
  }
  if (threadIdx.x >= 32) out[lane] = hash;
}

// Blocks draw rows until none is left.
__global__ void draw_work(unsigned *counter, unsigned *out, unsigned rows) {
  __shared__ unsigned row;
  for (;;) {
    if (threadIdx.x == 0) row = atomicAdd(counter, 1);
    __syncthreads();
    if (row >= rows) return;
    unsigned mine = row, odd = __syncthreads_count((threadIdx.x * (mine + 1)) % 5 == 1);
    if (threadIdx.x == 0) out[mine] = odd;
  }
}

// A lock-free stack, and union-find with path halving.
__global__ void push(int *top, int *below) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, seen = *(volatile int *)top, expected;
  do {
    below[t] = expected = seen;
    __threadfence();
  } while ((seen = atomicCAS(top, expected, t)) != expected);
}

__device__ int find(volatile int *parent, int x) {
  for (int up; (up = parent[x]) != x; x = up) parent[x] = parent[up];
  return x;
}

__global__ void unite(int *parent, int n) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, a = t, b = (t + 6) % n;
  while ((a = find(parent, a)) != (b = find(parent, b)))
    if (atomicCAS(&parent[max(a, b)], max(a, b), min(a, b)) == max(a, b)) break;
}

int main() {
  Account *accounts;
  unsigned *out;
  int *links;
  cudaMallocManaged(&accounts, 5 * sizeof(Account));
  cudaMallocManaged(&out, 64 * sizeof(unsigned));
  cudaMallocManaged(&links, 121 * sizeof(int));
  for (int i = 0; i < 5; i++) accounts[i] = {0, 0};
  transfer<<<2, 40>>>(accounts, 5);
  take_tickets<<<2, 70>>>(out);
  cudaDeviceSynchronize();
  printf("%lld %lld %u %u\n", accounts[0].balance, accounts[4].balance, out[0], out[1]);
  ring<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  printf("%u %u\n", out[0], out[31]);
  out[63] = 0;
  draw_work<<<3, 333>>>(out + 63, out, 10);
  links[120] = -1;
  cudaDeviceSynchronize();
  printf("%u %u %u %u\n", out[0], out[4], out[8], out[63]);
  push<<<3, 40>>>(links + 120, links);
  cudaDeviceSynchronize();
  int length = 0, roots = 0;
  for (int at = links[120]; at >= 0 && length < 999; at = links[at]) length++;
  for (int i = 0; i < 120; i++) links[i] = i;
  unite<<<3, 40>>>(links, 120);
  cudaDeviceSynchronize();
  for (int i = 0; i < 120; i++) roots += links[i] == i;
  printf("%d %d\n", length, roots);
}
