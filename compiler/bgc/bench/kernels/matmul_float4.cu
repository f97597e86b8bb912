// Register tiles, with every move a float4. The sizes are multiples of the tile's.
#define FLOAT4(first) (reinterpret_cast<float4 *>(&(first))[0])

constexpr int BM = 128, BN = 128, BK = 8, TM = 8, TN = 8;

extern "C" __global__ void matmul_float4(float *A, float *B, float *C, int M, int N, int K) {
  __shared__ __align__(16) float As[BK][BM];
  __shared__ __align__(16) float Bs[BK][BN];
  const int tx = threadIdx.x, ty = threadIdx.y, tid = ty * blockDim.x + tx;
  const int rowA = tid / 2, colA = tid % 2 * 4;
  const int rowB = tid / 32, colB = tid % 32 * 4;
  float sums[TM][TN] = {};
  for (int k0 = 0; k0 < K; k0 += BK) {
    float4 fromA = FLOAT4(A[(blockIdx.y * BM + rowA) * K + k0 + colA]);
    As[colA + 0][rowA] = fromA.x;
    As[colA + 1][rowA] = fromA.y;
    As[colA + 2][rowA] = fromA.z;
    As[colA + 3][rowA] = fromA.w;
    FLOAT4(Bs[rowB][colB]) = FLOAT4(B[(k0 + rowB) * N + blockIdx.x * BN + colB]);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < BK; ++k) {
      __align__(16) float a[TM], b[TN];
      FLOAT4(a[0]) = FLOAT4(As[k][ty * TM]);
      FLOAT4(a[4]) = FLOAT4(As[k][ty * TM + 4]);
      FLOAT4(b[0]) = FLOAT4(Bs[k][tx * TN]);
      FLOAT4(b[4]) = FLOAT4(Bs[k][tx * TN + 4]);
#pragma unroll
      for (int i = 0; i < TM; ++i)
#pragma unroll
        for (int j = 0; j < TN; ++j) sums[i][j] += a[i] * b[j];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < TM; ++i)
#pragma unroll
    for (int j = 0; j < TN; j += 4) {
      int row = blockIdx.y * BM + ty * TM + i, col = blockIdx.x * BN + tx * TN + j;
      FLOAT4(C[row * N + col]) =
          make_float4(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]);
    }
}
