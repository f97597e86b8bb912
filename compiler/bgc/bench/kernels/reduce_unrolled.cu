// The last warp finishes without barriers, through a volatile pointer.
__device__ void last_warp(volatile int *partial, unsigned tid) {
  partial[tid] += partial[tid + 32];
  partial[tid] += partial[tid + 16];
  partial[tid] += partial[tid + 8];
  partial[tid] += partial[tid + 4];
  partial[tid] += partial[tid + 2];
  partial[tid] += partial[tid + 1];
}

extern "C" __global__ void reduce_unrolled(const int *in, int *sums, unsigned n) {
  extern __shared__ int partial[];
  unsigned tid = threadIdx.x, i = blockIdx.x * blockDim.x * 2 + tid;
  partial[tid] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
  __syncthreads();
  for (unsigned s = blockDim.x / 2; s > 32; s >>= 1) {
    if (tid < s) partial[tid] += partial[tid + s];
    __syncthreads();
  }
  if (tid < 32) last_warp(partial, tid);
  if (tid == 0) sums[blockIdx.x] = partial[0];
}
