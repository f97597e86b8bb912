// Unrolled integer rounds over byte input, with tables in constant, static and local memory.
#include "show.h"

__constant__ unsigned primes[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
__device__ __forceinline__ unsigned rotate(unsigned x, int n) { return x >> n | x << (32 - n); }

__global__ void __launch_bounds__(64) run(const unsigned char *__restrict__ text, unsigned char *__restrict__ digests) {
  static const signed char nudges[5] = {-1, 100, -128, 7, 0};
  const short weights[2][3] = {{1, -2, 3}, {-400, 500, -600}};
  const unsigned char *block = text + 61 * threadIdx.x;
  unsigned w[64], s[8];
  for (int i = 0; i < 16; i++) w[i] = block[4 * i] << 24 | block[4 * i + 1] << 16 | block[4 * i + 2] << 8 | block[4 * i + 3];
#pragma unroll
  for (int i = 16; i < 64; i++)
    w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] + (rotate(w[i - 2], 17) ^ w[i - 2] >> 10);
  for (int i = 0; i < 8; i++) s[i] = nudges[(i + threadIdx.x) % 5] * weights[w[i] & 1][i % 3];
#pragma unroll
  for (int i = 0; i < 64; i++) {
    unsigned first = s[7] + (rotate(s[4], 6) ^ rotate(s[4], 11)) + (s[4] & s[5] ^ ~s[4] & s[6]) + primes[i % 16] + w[i];
    unsigned second = (rotate(s[0], 2) ^ rotate(s[0], 13)) + (s[0] & s[1] ^ s[0] & s[2] ^ s[1] & s[2]);
    for (int k = 7; k > 0; k--) s[k] = s[k - 1];
    s[4] += first, s[0] = first + second;
  }
  memcpy(digests + 33 * threadIdx.x, s, sizeof s);
}

int main() {
  unsigned char *digests = zeros<unsigned char>(33 * 5);
  run<<<1, 5>>>(filled<unsigned char>(320, [](int i) { return i * i + 3; }), digests);
  show_hash(digests, 33 * 5);
}
