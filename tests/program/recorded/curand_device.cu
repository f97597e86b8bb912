#include <cstdio>
#include <curand_kernel.h>

template <class State>
__global__ void draw(unsigned long long seed, unsigned long long sequence, unsigned long long offset) {
    State state;
    curand_init(seed, sequence, offset, &state);
    for (int i = 0; i < 5; i++) printf("%u ", curand(&state));
    printf("%.7f ", curand_uniform(&state));
    printf("%.14f ", curand_uniform_double(&state));
    for (int i = 0; i < 3; i++) printf("%.4f ", curand_normal(&state));
    for (int i = 0; i < 3; i++) printf("%.10f ", curand_normal_double(&state));
    float2 pair = curand_normal2(&state);
    printf("%.4f %.4f ", pair.x, pair.y);
    printf("%.4f ", curand_log_normal(&state, 1, 0.5f));
    skipahead(1000003ULL, &state);
    skipahead_sequence(5ULL, &state);
    printf("%u\n", curand(&state));
}

__global__ void fours() {
    curandStatePhilox4_32_10_t state;
    curand_init(1, 2, 3, &state);
    uint4 bits = curand4(&state);
    float4 uniform = curand_uniform4(&state), normal = curand_normal4(&state);
    printf("%u %u %.7f %.7f %.4f %.4f\n", bits.x, bits.w, uniform.x, uniform.w, normal.y, normal.z);
}

template <class State> void sample() {
    draw<State><<<1, 1>>>(0, 0, 0);
    draw<State><<<1, 1>>>(1234, 1000001, 0);
    draw<State><<<1, 1>>>(0x123456789abcdefULL, ~0ULL, 0xfedcba9876543211ULL);
}

int main() {
    sample<curandState>();
    sample<curandStatePhilox4_32_10_t>();
    fours<<<1, 1>>>();
    cudaDeviceSynchronize();
}
