// Float expressions are not regrouped, so compensated sums, epsilon searches and error terms work.
#include "show.h"

__global__ void run(const float *in, unsigned *out, int n, float one, float big) {
  float plain = 0, sum = 0, lost = 0, neumaier[2] = {0, 0};
  for (int i = 0; i < n; i++) {
    plain += in[i];
    float y = in[i] - lost, t = sum + y;
    lost = (t - sum) - y;
    sum = t;
    t = neumaier[0] + in[i];
    neumaier[1] += fabsf(neumaier[0]) >= fabsf(in[i]) ? (neumaier[0] - t) + in[i] : (in[i] - t) + neumaier[0];
    neumaier[0] = t;
  }
  float epsilon = one;
  while (1.0f + epsilon / 2 > 1.0f) epsilon /= 2;
  float s = in[0] + in[1], part = s - in[0];
  float results[] = {plain, sum, neumaier[0] + neumaier[1], epsilon, (in[0] - (s - part)) + (in[1] - part), (big + one) - big,
                     big + 1.0f + 1.0f + 1.0f, float(big + one == big), (in[0] + in[2]) - in[0], big * 1e35f * 1e-35f,
                     in[1] / 3 * 3, in[3] / 10.0f, (one + big) + -big, float(int(big + 3 * one)), in[1] * 0.1f * 10.0f};
  for (int i = 0; i < 15; i++) out[i] = __float_as_uint(results[i]);
}

int main() {
  unsigned *out = zeros<unsigned>(15);
  run<<<1, 1>>>(filled<float>(500, [](int i) { return i ? 0.37f + i * 0.013f : 1e7f; }), out, 500, 1, 16777216);
  show(out, 3, 5);
}
