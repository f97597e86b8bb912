#define THREADS 256

template <typename Combine>
__device__ float across_block(float value, float *scratch, Combine combine) {
  scratch[threadIdx.x] = value;
  __syncthreads();
  for (int s = THREADS / 2; s > 0; s >>= 1) {
    if (threadIdx.x < s) scratch[threadIdx.x] = combine(scratch[threadIdx.x], scratch[threadIdx.x + s]);
    __syncthreads();
  }
  value = scratch[0];
  __syncthreads();
  return value;
}

// A block for each row.
extern "C" __global__ void softmax(const float *in, float *out, int rows, int width) {
  __shared__ float scratch[THREADS];
  if (blockIdx.x >= rows) return;
  const float *x = in + (size_t)blockIdx.x * width;
  float *y = out + (size_t)blockIdx.x * width;
  float largest = -INFINITY;
  for (int i = threadIdx.x; i < width; i += THREADS) largest = fmaxf(largest, x[i]);
  largest = across_block(largest, scratch, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0.0f;
  for (int i = threadIdx.x; i < width; i += THREADS) sum += expf(x[i] - largest);
  sum = across_block(sum, scratch, [](float a, float b) { return a + b; });
  for (int i = threadIdx.x; i < width; i += THREADS) y[i] = expf(x[i] - largest) / sum;
}
