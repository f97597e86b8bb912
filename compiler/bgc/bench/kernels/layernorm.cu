__device__ float warp_total(float value) {
  for (int mask = 16; mask > 0; mask >>= 1) value += __shfl_xor_sync(0xffffffff, value, mask);
  return value;
}

// A warp for each row.
extern "C" __global__ void layernorm(const float *in, float *out, int rows, int width) {
  int lane = threadIdx.x % 32;
  int row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
  if (row >= rows) return;
  const float *x = in + (size_t)row * width;
  float sum = 0.0f;
  for (int i = lane; i < width; i += 32) sum += x[i];
  float mean = warp_total(sum) / width;
  float squares = 0.0f;
  for (int i = lane; i < width; i += 32) squares += (x[i] - mean) * (x[i] - mean);
  float scale = rsqrtf(warp_total(squares) / width + 1e-5f);
  for (int i = lane; i < width; i += 32) out[(size_t)row * width + i] = (x[i] - mean) * scale;
}
