constexpr int TILE = 32;

extern "C" __global__ void matmul_tiled_32(const float *__restrict__ A, const float *__restrict__ B,
                                           float *__restrict__ C, int M, int N, int K) {
  __shared__ float As[TILE][TILE];
  __shared__ float Bs[TILE][TILE];
  size_t row = blockIdx.y * TILE + threadIdx.y;
  size_t col = blockIdx.x * TILE + threadIdx.x;
  float sum = 0.0f;
  for (int phase = 0; phase < ceil(K / (float)TILE); ++phase) {
    if (row < M && phase * TILE + threadIdx.x < K)
      As[threadIdx.y][threadIdx.x] = A[row * K + phase * TILE + threadIdx.x];
    else
      As[threadIdx.y][threadIdx.x] = 0.0f;
    if (phase * TILE + threadIdx.y < K && col < N)
      Bs[threadIdx.y][threadIdx.x] = B[(size_t)(phase * TILE + threadIdx.y) * N + col];
    else
      Bs[threadIdx.y][threadIdx.x] = 0.0f;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; ++k) sum += As[threadIdx.y][k] * Bs[k][threadIdx.x];
    __syncthreads();
  }
  if (row < M && col < N) C[row * N + col] = sum;
}
