// 64-bit modular powers find primes, and a shared-memory FFT in double transforms them.
#include "show.h"

typedef unsigned long long u64;
__device__ u64 power(u64 base, u64 exponent, u64 modulus) {
  u64 result = 1;
  for (base %= modulus; exponent; exponent >>= 1, base = base * base % modulus)
    if (exponent & 1) result = result * base % modulus;
  return result;
}
__device__ double2 operator*(double2 a, double2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

__global__ void run(double *out) {
  __shared__ double2 values[64];
  unsigned t = threadIdx.x;
  u64 candidate = 4294967291ull - 2 * t;
  values[__brev(t) >> 26] = {double(power(2, candidate - 1, candidate) == 1), t / 64.0};
  for (int half = 1; half < 64; half *= 2) {
    __syncthreads();
    double2 turn, even = values[t & ~half];
    sincos(-M_PI * (t % (2 * half)) / half, &turn.y, &turn.x);
    double2 odd = values[t | half] * turn;
    __syncthreads();
    values[t] = {even.x + odd.x, even.y + odd.y};
  }
  out[t] = 100 + hypot(values[t].x, values[t].y);
}

int main() {
  double *out = zeros<double>(64);
  run<<<1, 64>>>(out);
  show(out, 2, 4);
}
