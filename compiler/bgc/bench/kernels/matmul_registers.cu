// Each thread computes TM x TN elements of a BM x BN tile. Any sizes will do.
constexpr int BM = 64, BN = 64, BK = 16, TM = 4, TN = 4;
constexpr int THREADS = (BM / TM) * (BN / TN);

extern "C" __global__ void matmul_registers(const float *A, const float *B, float *C, int M, int N,
                                            int K) {
  __shared__ float As[BK][BM + 1];
  __shared__ float Bs[BK][BN];
  const int tid = threadIdx.y * blockDim.x + threadIdx.x;
  const int top = blockIdx.y * BM, left = blockIdx.x * BN;
  float sums[TM][TN] = {};
  for (int k0 = 0; k0 < K; k0 += BK) {
    for (int i = tid; i < BM * BK; i += THREADS) {
      int r = i / BK, k = i % BK;
      As[k][r] = (top + r < M && k0 + k < K) ? A[(size_t)(top + r) * K + k0 + k] : 0.0f;
    }
    for (int i = tid; i < BK * BN; i += THREADS) {
      int k = i / BN, c = i % BN;
      Bs[k][c] = (k0 + k < K && left + c < N) ? B[(size_t)(k0 + k) * N + left + c] : 0.0f;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < BK; ++k) {
      float a[TM], b[TN];
      for (int i = 0; i < TM; ++i) a[i] = As[k][threadIdx.y * TM + i];
      for (int j = 0; j < TN; ++j) b[j] = Bs[k][threadIdx.x * TN + j];
      for (int i = 0; i < TM; ++i)
        for (int j = 0; j < TN; ++j) sums[i][j] += a[i] * b[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < TM; ++i)
    for (int j = 0; j < TN; ++j) {
      int row = top + threadIdx.y * TM + i, col = left + threadIdx.x * TN + j;
      if (row < M && col < N) C[(size_t)row * N + col] = sums[i][j];
    }
}
