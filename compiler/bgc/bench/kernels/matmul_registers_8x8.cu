// The pointers move along as tiles are used up. The sizes are multiples of the tile's.
constexpr int BM = 128, BN = 128, BK = 8, TM = 8, TN = 8;
constexpr int THREADS = (BM / TM) * (BN / TN);

extern "C" __global__ void __launch_bounds__(THREADS)
    matmul_registers_8x8(const float *A, const float *B, float *C, int M, int N, int K) {
  __shared__ float As[BM * BK];
  __shared__ float Bs[BK * BN];
  const unsigned myRow = threadIdx.x / (BN / TN), myCol = threadIdx.x % (BN / TN);
  const unsigned rowA = threadIdx.x / BK, colA = threadIdx.x % BK;
  const unsigned rowB = threadIdx.x / BN, colB = threadIdx.x % BN;
  A += blockIdx.y * BM * K;
  B += blockIdx.x * BN;
  C += blockIdx.y * BM * N + blockIdx.x * BN;
  float sums[TM * TN] = {0.0f};
  float a[TM], b[TN];
  for (unsigned k0 = 0; k0 < K; k0 += BK) {
    for (unsigned r = 0; r < BM; r += THREADS / BK)
      As[(rowA + r) * BK + colA] = A[(rowA + r) * K + colA];
    for (unsigned r = 0; r < BK; r += THREADS / BN)
      Bs[(rowB + r) * BN + colB] = B[(rowB + r) * N + colB];
    __syncthreads();
    A += BK;
    B += BK * N;
    for (unsigned k = 0; k < BK; ++k) {
      for (unsigned i = 0; i < TM; ++i) a[i] = As[(myRow * TM + i) * BK + k];
      for (unsigned j = 0; j < TN; ++j) b[j] = Bs[k * BN + myCol * TN + j];
      for (unsigned i = 0; i < TM; ++i)
        for (unsigned j = 0; j < TN; ++j) sums[i * TN + j] += a[i] * b[j];
    }
    __syncthreads();
  }
  for (unsigned i = 0; i < TM; ++i)
    for (unsigned j = 0; j < TN; ++j) C[(myRow * TM + i) * N + myCol * TN + j] = sums[i * TN + j];
}
