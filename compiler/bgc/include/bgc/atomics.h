// Atomic read-modify-write operations. Each gives the value that was there before.
#pragma once

#define __BGC_ATOMIC(NAME, BUILTIN, T) \
  __device__ inline T NAME(T *address, T value) { return BUILTIN(address, value); }
#define __BGC_INTEGER_ATOMIC(NAME, BUILTIN) \
  __BGC_ATOMIC(NAME, BUILTIN, int)          \
  __BGC_ATOMIC(NAME, BUILTIN, unsigned)     \
  __BGC_ATOMIC(NAME, BUILTIN, unsigned long long)
__BGC_INTEGER_ATOMIC(atomicAdd, __bgc_atomic_add)
__BGC_INTEGER_ATOMIC(atomicExch, __bgc_atomic_exchange)
__BGC_INTEGER_ATOMIC(atomicMin, __bgc_atomic_min)
__BGC_INTEGER_ATOMIC(atomicMax, __bgc_atomic_max)
__BGC_INTEGER_ATOMIC(atomicAnd, __bgc_atomic_and)
__BGC_INTEGER_ATOMIC(atomicOr, __bgc_atomic_or)
__BGC_INTEGER_ATOMIC(atomicXor, __bgc_atomic_xor)
__BGC_ATOMIC(atomicAdd, __bgc_atomic_add, float)
__BGC_ATOMIC(atomicAdd, __bgc_atomic_add, double)
__BGC_ATOMIC(atomicMin, __bgc_atomic_min, long long)
__BGC_ATOMIC(atomicMax, __bgc_atomic_max, long long)
__BGC_ATOMIC(atomicAnd, __bgc_atomic_and, long long)
__BGC_ATOMIC(atomicOr, __bgc_atomic_or, long long)
__BGC_ATOMIC(atomicXor, __bgc_atomic_xor, long long)
#undef __BGC_INTEGER_ATOMIC
#undef __BGC_ATOMIC

// As on the hardware, only each element of a vector is atomic.
__device__ inline float2 atomicAdd(float2 *address, float2 value) {
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}
__device__ inline float4 atomicAdd(float4 *address, float4 value) {
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y),
          atomicAdd(&address->z, value.z), atomicAdd(&address->w, value.w)};
}

__device__ inline int atomicSub(int *address, int value) { return __bgc_atomic_add(address, -value); }
__device__ inline unsigned atomicSub(unsigned *address, unsigned value) { return __bgc_atomic_add(address, -value); }

__device__ inline float atomicExch(float *address, float value) {
  return __bgc_f32_from_bits(__bgc_atomic_exchange((unsigned *)address, __bgc_f32_bits(value)));
}

__device__ inline int atomicCAS(int *address, int expected, int value) {
  return __bgc_atomic_cas(address, expected, value);
}
__device__ inline unsigned atomicCAS(unsigned *address, unsigned expected, unsigned value) {
  return __bgc_atomic_cas(address, expected, value);
}
__device__ inline unsigned long long atomicCAS(unsigned long long *address, unsigned long long expected,
                                               unsigned long long value) {
  return __bgc_atomic_cas(address, expected, value);
}
__device__ inline unsigned short atomicCAS(unsigned short *address, unsigned short expected, unsigned short value) {
  return __bgc_atomic_cas(address, expected, value);
}

// Replaces a word with `change(word)`, trying again whenever another thread got there first.
template <class T, class Change> __device__ T __bgc_atomic_update(T *address, Change change) {
  T seen = __bgc_atomic_cas(address, T(0), T(0)), expected;
  do {
    expected = seen;
    seen = __bgc_atomic_cas(address, expected, T(change(expected)));
  } while (seen != expected);
  return seen;
}

// The lowering to WGSL knows these two by name.
__device__ inline unsigned __bgc_atomic_inc(unsigned *address, unsigned limit) {
  if (limit == 0xffffffffu) return __bgc_atomic_add(address, 1u);
  return __bgc_atomic_update(address, [=](unsigned old) { return old >= limit ? 0u : old + 1; });
}
__device__ inline unsigned __bgc_atomic_dec(unsigned *address, unsigned limit) {
  if (limit == 0xffffffffu) return __bgc_atomic_add(address, 0xffffffffu);
  return __bgc_atomic_update(address, [=](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });
}
__device__ inline unsigned atomicInc(unsigned *address, unsigned limit) { return __bgc_atomic_inc(address, limit); }
__device__ inline unsigned atomicDec(unsigned *address, unsigned limit) { return __bgc_atomic_dec(address, limit); }

// There is one device, and a scope narrower than it only promises less.
#define __BGC_SCOPED(NAME)                                                                          \
  template <class T, class U> __device__ T NAME##_block(T *address, U value) { return NAME(address, value); } \
  template <class T, class U> __device__ T NAME##_system(T *address, U value) { return NAME(address, value); }
__BGC_SCOPED(atomicAdd)
__BGC_SCOPED(atomicSub)
__BGC_SCOPED(atomicExch)
__BGC_SCOPED(atomicMin)
__BGC_SCOPED(atomicMax)
__BGC_SCOPED(atomicAnd)
__BGC_SCOPED(atomicOr)
__BGC_SCOPED(atomicXor)
__BGC_SCOPED(atomicInc)
__BGC_SCOPED(atomicDec)
#undef __BGC_SCOPED

template <class T, class U, class V> __device__ T atomicCAS_block(T *address, U expected, V value) {
  return atomicCAS(address, expected, value);
}
template <class T, class U, class V> __device__ T atomicCAS_system(T *address, U expected, V value) {
  return atomicCAS(address, expected, value);
}
