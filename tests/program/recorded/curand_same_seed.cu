// Giving a generator the seed that it has does not start it again.
#include <cstdio>
#include <curand.h>

int main() {
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    float *numbers;
    cudaMallocManaged(&numbers, 10000 * sizeof(float));
    const int seeds[] = {5, 5, 6, 6};
    for (int seed : seeds) {
        curandSetPseudoRandomGeneratorSeed(generator, seed);
        curandGenerateNormal(generator, numbers, 10000, 0, 1);
        cudaDeviceSynchronize();
        printf("%.3f %.3f\n", numbers[0], numbers[9999]);
    }
}
