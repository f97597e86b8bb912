// An exclusive scan of each section of `size` elements: a sweep up a tree, and one down.
extern "C" __global__ void scan_blelloch(const int *in, int *out, int size) {
  extern __shared__ int tree[];
  int tid = threadIdx.x, first = blockIdx.x * size, offset = 1;
  tree[2 * tid] = in[first + 2 * tid];
  tree[2 * tid + 1] = in[first + 2 * tid + 1];
  for (int active = size >> 1; active > 0; active >>= 1) {
    __syncthreads();
    if (tid < active) tree[offset * (2 * tid + 2) - 1] += tree[offset * (2 * tid + 1) - 1];
    offset *= 2;
  }
  if (tid == 0) tree[size - 1] = 0;
  for (int active = 1; active < size; active *= 2) {
    offset >>= 1;
    __syncthreads();
    if (tid < active) {
      int left = offset * (2 * tid + 1) - 1, right = offset * (2 * tid + 2) - 1;
      int kept = tree[left];
      tree[left] = tree[right];
      tree[right] += kept;
    }
  }
  __syncthreads();
  out[first + 2 * tid] = tree[2 * tid];
  out[first + 2 * tid + 1] = tree[2 * tid + 1];
}
