#define BLOCK 256

__device__ unsigned finished;

__device__ float block_sum(float value) {
  __shared__ float sums[BLOCK];
  sums[threadIdx.x] = value;
  __syncthreads();
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    __syncthreads();
  }
  return sums[0];
}

// One pass: the block that finishes last adds up the sums of all.
extern "C" __global__ void reduce_fenced(const float *in, volatile float *parts, float *total,
                                         int n) {
  __shared__ bool is_last;
  float sum = 0;
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK) sum += in[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = sum;
    __threadfence();
    is_last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  sum = 0;
  for (int i = threadIdx.x; i < gridDim.x; i += BLOCK) sum += parts[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) {
    *total = sum;
    finished = 0;
  }
}
