// Warp matrix operations. A fragment is spread over a warp's lanes, which multiply through shuffles.
#pragma once

#include <bgc/intrinsics/lanes.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace nvcuda {
namespace wmma {

struct matrix_a {};
struct matrix_b {};
struct accumulator {};
struct row_major {};
struct col_major {};
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32 {};
}

// Rounds to the ten bits of fraction that a tf32 has, with ties away from zero.
__device__ inline float __float_to_tf32(float value) {
  unsigned bits = __bgc_f32_bits(value);
  return (bits & 0x7fffffffu) > 0x7f800000u ? value : __bgc_f32_from_bits((bits + 0x1000u) & ~0x1fffu);
}

// How an element type is stored, and the type that it is multiplied in.
template <class T> struct __element {
  using stored = T;
  __device__ static T widen(T value) { return value; }
};
template <> struct __element<precision::tf32> {
  using stored = float;
  __device__ static float widen(float value) { return __bgc_f32_from_bits(__bgc_f32_bits(value) & ~0x1fffu); }
};
template <class T, class Wide> struct __narrow_element {
  using stored = T;
  __device__ static Wide widen(T value) { return (Wide)value; }
};
template <> struct __element<__half> : __narrow_element<__half, float> {};
template <> struct __element<__nv_bfloat16> : __narrow_element<__nv_bfloat16, float> {};
template <> struct __element<signed char> : __narrow_element<signed char, int> {};
template <> struct __element<unsigned char> : __narrow_element<unsigned char, int> {};

template <class A, class B> struct __same { static constexpr bool value = false; };
template <class A> struct __same<A, A> { static constexpr bool value = true; };

// The matrix (the transpose, for `matrix_b`) is cut into patches of 8 rows. In each patch, four lanes
// share a row, and each holds a run of neighbouring columns.
template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  using element_type = T;
  using storage_element_type = typename __element<T>::stored;

  static constexpr bool __operand = !__same<Use, accumulator>::value;
  static constexpr int __rows = __same<Use, matrix_b>::value ? N : M, __columns = __operand ? K : N;
  static constexpr int __run = __operand && sizeof(storage_element_type) >= 4 ? 1 : 2;
  static constexpr int __down = __rows / 8, __across = __columns / (4 * __run);
  static constexpr int __distinct = __rows * __columns / 32;
  static_assert(__down > 0 && __across > 0, "no fragment has this shape");

  // As on the hardware, an operand of halves has 16 elements, and may hold each more than once.
  static constexpr int num_elements = __operand && __same<T, __half>::value ? 16 : __distinct;
  static constexpr int num_storage_elements = num_elements;
  storage_element_type x[num_elements];

  __device__ static constexpr int __index(int down, int across, int step) {
    return (across * __down + down) * __run + step;
  }
  __device__ static unsigned __offset(int i, unsigned stride, bool by_rows) {
    unsigned row = i / __run % __down * 8 + __bgc_lane() / 4;
    unsigned column = (i / __run / __down % __across * 4 + __bgc_lane() % 4) * __run + i % __run;
    return by_rows != __same<Use, matrix_b>::value ? row * stride + column : column * stride + row;
  }
  // The hardware moves a run in one access, so an odd stride gives it the wrong elements.
  __device__ static void __require_stride(unsigned stride) {
    if (__run == 2 && stride % 2) __bgc_assert_fail("ldm, the stride in elements, makes a multiple of 16 bytes");
  }
  __device__ void __load(const storage_element_type *matrix, unsigned stride, bool by_rows) {
    __require_stride(stride);
    __syncwarp();
#pragma unroll
    for (int i = 0; i < num_elements; i++) x[i] = i < __distinct ? matrix[__offset(i, stride, by_rows)] : x[i % __distinct];
    __syncwarp();
  }
  __device__ auto __read(int i, unsigned lane) const {
    return __bgc_read_lane(0xffffffffu, __element<T>::widen(x[i]), lane);
  }
};

template <class Use, int M, int N, int K, class T, class Layout, class Value>
__device__ void fill_fragment(fragment<Use, M, N, K, T, Layout> &target, const Value &value) {
#pragma unroll
  for (int i = 0; i < target.num_elements; i++) target.x[i] = (typename __element<T>::stored)value;
}

template <class Use, int M, int N, int K, class T, class Layout>
__device__ void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &target,
                                 const typename __element<T>::stored *matrix, unsigned stride) {
  static_assert(!__same<Use, accumulator>::value, "loading an accumulator takes mem_row_major or mem_col_major");
  target.__load(matrix, stride, __same<Layout, row_major>::value);
}

template <int M, int N, int K, class T>
__device__ void load_matrix_sync(fragment<accumulator, M, N, K, T> &target, const T *matrix, unsigned stride,
                                 layout_t layout) {
  target.__load(matrix, stride, layout == mem_row_major);
}

template <int M, int N, int K, class T>
__device__ void store_matrix_sync(T *matrix, const fragment<accumulator, M, N, K, T> &source, unsigned stride,
                                  layout_t layout) {
  source.__require_stride(stride);
  __syncwarp();
#pragma unroll
  for (int i = 0; i < source.num_elements; i++) matrix[source.__offset(i, stride, layout == mem_row_major)] = source.x[i];
  __syncwarp();
}

template <class T> __device__ T __accumulate(T sum, T product, bool) { return sum + product; }
__device__ inline int __accumulate(int sum, int product, bool saturate) {
  int total = (int)((unsigned)sum + (unsigned)product);
  return saturate && ((sum ^ total) & (product ^ total)) < 0 ? (sum >> 31) ^ 0x7fffffff : total;
}

// d = a * b + c
template <int M, int N, int K, class D, class T, class LayoutA, class LayoutB, class C>
__device__ void mma_sync(fragment<accumulator, M, N, K, D> &d, const fragment<matrix_a, M, N, K, T, LayoutA> &a,
                         const fragment<matrix_b, M, N, K, T, LayoutB> &b,
                         const fragment<accumulator, M, N, K, C> &c, bool saturate = false) {
  using A = fragment<matrix_a, M, N, K, T, LayoutA>;
  using Wide = decltype(__element<T>::widen(a.x[0]));
  Wide product[M * N / 32] = {};
  unsigned lane = __bgc_lane();
#pragma unroll 1
  for (unsigned source = 0; source < 4; source++) {
#pragma unroll
    for (int k = 0; k < K / 4; k++) {
      Wide left[M / 8];
#pragma unroll
      for (int m = 0; m < M / 8; m++) left[m] = a.__read(a.__index(m, k / A::__run, k % A::__run), (lane & ~3u) + source);
#pragma unroll
      for (int n = 0; n < N / 4; n++) {
        Wide right = b.__read(b.__index(n / 2, k / A::__run, k % A::__run), (lane % 4 * 2 + n % 2) * 4 + source);
#pragma unroll
        for (int m = 0; m < M / 8; m++) product[d.__index(m, n / 2, n % 2)] += left[m] * right;
      }
    }
  }
#pragma unroll
  for (int i = 0; i < d.num_elements; i++) d.x[i] = (D)__accumulate(__element<C>::widen(c.x[i]), product[i], saturate);
}

}  // namespace wmma
}  // namespace nvcuda
