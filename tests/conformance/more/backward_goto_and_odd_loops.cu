// Gotos make loops, switches enter loops, and counters wrap, shrink, or are floats and pointers.
#include "show.h"

__global__ void run(const int *in, int *out, int n) {
  int t = threadIdx.x, *o = out + 7 * t, x = t + 5, turns = (t + 4) / 3;
again:
  o[0]++;
  x = x & 1 ? 3 * x + 1 : x / 2;
  if (x != 1) goto again;
  switch ((t + 2) % 3) {
    case 0: do { o[1] += 1;
    case 2:      o[1] += 10;
    case 1:      o[1] += 100;
            } while (--turns > 0);
  }
  for (unsigned char c = 250 + t; c != 4; c++) o[2] += c;
  for (unsigned i = t; i-- > 0;) o[3] += in[i];
  for (size_t i = n - 1; i < n; i -= t + 1) o[4] += in[i];
  for (float f = 0; f < 1; f += 0.125f * (t + 1)) o[5]++;
  for (const int *p = in + n, *end = in + t; p != end && (*--p & 7 || ++o[6]);) o[6] += 2;
}

int main() {
  int *out = zeros<int>(42);
  run<<<1, 6>>>(filled<int>(20, [](int i) { return i * i; }), out, 20);
  show(out, 6, 7);
}
