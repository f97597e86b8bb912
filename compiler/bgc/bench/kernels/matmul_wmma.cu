// A warp for each 16 x 16 tile. The sizes are multiples of the tile's.
#include <mma.h>
using namespace nvcuda;

extern "C" __global__ void matmul_wmma(const half *A, const half *B, float *C, int M, int N, int K) {
  int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
  int col = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 0.0f);
  if (row >= M || col >= N) return;
  for (int k = 0; k < K; k += 16) {
    wmma::load_matrix_sync(a, A + row * K + k, K);
    wmma::load_matrix_sync(b, B + k * N + col, N);
    wmma::mma_sync(sums, a, b, sums);
  }
  wmma::store_matrix_sync(C + row * N + col, sums, N, wmma::mem_row_major);
}
