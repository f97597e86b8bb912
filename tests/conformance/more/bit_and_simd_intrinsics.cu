// Bit counts, rotations, dot products and packed operations, at zero, all ones and sign boundaries.
#include "show.h"

__global__ void run(const unsigned *in, unsigned long long *out) {
  unsigned a = in[threadIdx.x], b = in[5 - threadIdx.x];
  unsigned long long w = (unsigned long long)a << 32 | b;
  unsigned long long results[] = {
      (unsigned)__ffs(a), (unsigned)__ffsll(w << 7), (unsigned)__clz(a), (unsigned)__clzll(w >> 9), __brevll(w), (unsigned)__popcll(w),
      a << (b & 31) | a >> (-b & 31), w << (b & 63) | w >> (-b & 63), (unsigned long long)__mul64hi(w, ~w), __umul64hi(w, w),
      (unsigned)__dp4a((int)a, (int)b, 1), __dp4a(a, b, 1u), __sad(a, b, 3), (unsigned)__hadd((int)a, (int)b), __urhadd(a, b),
      __vaddus4(a, b), __vsubss2(a, b), __vavgu4(a, b), __vmaxs2(a, b), __vabsdiffs4(a, b), __vcmpgtu4(a, b),
      (unsigned long long)llabs((long long)w / 3), w % 1000000007, (unsigned long long)((long long)w % -97), __fns(a, 0, 2)};
  for (int i = 0; i < 25; i++) out[25 * threadIdx.x + i] = results[i];
}

int main() {
  unsigned long long *out = zeros<unsigned long long>(150);
  run<<<1, 6>>>(given({0u, 1u, 0x80000000u, 0x7f80ff01u, 0xdeadbeefu, 0xffffffffu}), out);
  show(out, 30, 5);
}
