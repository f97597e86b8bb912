// Fragments of tf32, bfloat16 and signed bytes multiply, in square and oblong shapes.
#include <cuda_bf16.h>
#include <mma.h>
#include "show.h"

using namespace nvcuda::wmma;

template <int M, int N, int K, class Element, class Stored, class Sum> __global__ void multiply(const Stored *a, const Stored *b, Sum *c) {
  fragment<matrix_a, M, N, K, Element, row_major> left;
  fragment<matrix_b, M, N, K, Element, col_major> right;
  fragment<accumulator, M, N, K, Sum> sum;
  load_matrix_sync(left, a, K);
  load_matrix_sync(right, b, K);
  load_matrix_sync(sum, c, N, mem_row_major);
  if constexpr (K == 8) {
    for (int i = 0; i < left.num_elements; i++) left.x[i] = __float_to_tf32(left.x[i]);
    for (int i = 0; i < right.num_elements; i++) right.x[i] = __float_to_tf32(right.x[i]);
  }
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c, sum, N, mem_row_major);
}

template <int M, int N, int K, class Element, class Stored, class Sum> void run(float nudge) {
  Stored *a = filled<Stored>(M * K, [=](int i) { return Stored((i * 7 % 13 - 6) * nudge); });
  Stored *b = filled<Stored>(N * K, [](int i) { return Stored(float(i * 5 % 11 - 5)); });
  Sum *c = filled<Sum>(M * N, [](int i) { return i + 1; });
  multiply<M, N, K, Element><<<1, 32>>>(a, b, c);
  show(c + 100, 1, 8);
}

int main() {
  run<16, 16, 8, precision::tf32, float, float>(1.0007f);
  run<32, 8, 16, __nv_bfloat16, __nv_bfloat16, float>(1.01f);
  run<8, 32, 16, signed char, signed char, int>(20);
}
