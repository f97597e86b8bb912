// CUDA's device intrinsics.
#pragma once

// Loads and stores with a hint for the cache, which changes no result.
template <class T> __device__ T __ldg(const T *p) { return *p; }
template <class T> __device__ T __ldca(const T *p) { return *p; }
template <class T> __device__ T __ldcg(const T *p) { return *p; }
template <class T> __device__ T __ldcs(const T *p) { return *p; }
template <class T> __device__ T __ldlu(const T *p) { return *p; }
template <class T> __device__ T __ldcv(const T *p) { return *p; }
template <class T> struct __bgc_same { typedef T type; };
template <class T> __device__ void __stwb(T *p, typename __bgc_same<T>::type value) { *p = value; }
template <class T> __device__ void __stcg(T *p, typename __bgc_same<T>::type value) { *p = value; }
template <class T> __device__ void __stcs(T *p, typename __bgc_same<T>::type value) { *p = value; }
template <class T> __device__ void __stwt(T *p, typename __bgc_same<T>::type value) { *p = value; }

__device__ inline void __trap() { __bgc_trap(); }
__device__ inline void __brkpt() { __bgc_trap(); }
inline void __builtin_trap() { __bgc_trap(); }
inline void __builtin_unreachable() { __bgc_trap(); }
inline void __builtin_assume(bool) {}
#define __builtin_inff() INFINITY
#define __builtin_inf() HUGE_VAL
#define __builtin_huge_valf() INFINITY
#define __builtin_huge_val() HUGE_VAL
#define __builtin_nanf nanf
#define __builtin_nan nan
#define __builtin_fabsf fabsf
#define __builtin_fabs fabs
#define __builtin_sqrtf sqrtf
#define __builtin_sqrt sqrt
#define __nv_bswap16 __builtin_bswap16
#define __nv_bswap32 __builtin_bswap32
#define __nv_bswap64 __builtin_bswap64
#define __builtin_memcpy memcpy
#define __builtin_memset memset
inline long __builtin_expect(long value, long) { return value; }
inline void *__builtin_assume_aligned(const void *p, size_t, size_t = 0) { return (void *)p; }
