#define SECTION 256

// An inclusive scan of each section.
extern "C" __global__ void scan(const int *in, int *out, int n) {
  __shared__ int values[SECTION];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[threadIdx.x] = i < n ? in[i] : 0;
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    __syncthreads();
    int before = threadIdx.x >= stride ? values[threadIdx.x - stride] : 0;
    __syncthreads();
    values[threadIdx.x] += before;
  }
  if (i < n) out[i] = values[threadIdx.x];
}
