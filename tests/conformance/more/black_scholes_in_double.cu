// Double math between barriers, in a large block, with a bound computed in double and a double reduction.
#include "show.h"

__device__ double normal(double d) { return 0.5 * erfc(-d * M_SQRT1_2); }

__global__ void price(const double *spots, double *out, int n, double rate) {
  __shared__ double sums[512];
  double total = 0;
  for (int round = 0; round < ceil(n / 512.0); round++) {
    int i = round * 512 + threadIdx.x;
    double value = 0;
    if (i < n) {
      double years = 0.5 + i % 7, sigma = 0.2 + 0.1 * cos(double(i)), root = sigma * sqrt(years);
      double d = (log(spots[i] / 100) + (rate + pow(sigma, 2.0) / 2) * years) / root;
      value = spots[i] * normal(d) - 100 * exp(-rate * years) * normal(d - root);
    }
    sums[threadIdx.x] = value;
    __syncthreads();
    for (int stride = 256; stride; stride /= 2) {
      if (threadIdx.x < stride) sums[threadIdx.x] += sums[threadIdx.x + stride];
      __syncthreads();
    }
    total += sums[0];
    __syncthreads();
  }
  if (threadIdx.x == 0) printf("%.13g %.13g\n", total, tanh(total / n / 50));
  if (threadIdx.x == 5) *out = total / n;
}

int main() {
  double *out = zeros<double>(1);
  price<<<1, 512>>>(filled<double>(700, [](int i) { return 80 + i * 0.06; }), out, 700, 0.03);
  show(out, 1, 1);
}
