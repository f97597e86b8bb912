// cuRAND states live in global memory, and draw uniform and normal doubles for a sum by atomics.
#include <curand_kernel.h>
#include "show.h"

__global__ void seed(curandState *states) { curand_init(1234, threadIdx.x, 3, states + threadIdx.x); }
__global__ void draw(curandState *states, unsigned long long *inside, double *sum) {
  curandState state = states[threadIdx.x];
  unsigned count = 0;
  for (int i = 0; i < 50; i++) {
    double x = curand_uniform_double(&state), y = curand_uniform(&state);
    count += x * x + y * y <= 1.0;
  }
  atomicAdd(inside, count);
  atomicAdd(sum, rint(1000 * curand_normal_double(&state)));
  states[threadIdx.x] = state;
}

int main() {
  curandState *states = zeros<curandState>(48);
  unsigned long long *inside = zeros<unsigned long long>(1);
  double *sum = zeros<double>(1);
  seed<<<1, 48>>>(states);
  for (int i = 0; i < 2; i++) draw<<<1, 48>>>(states, inside, sum);
  show(inside, 1, 1);
  show(sum, 1, 1);
}
