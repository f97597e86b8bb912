// Successive calls on one generator, of sizes that do not line up with its 4096 sequences.
#include <cstdio>
#include <curand.h>

template <class T> void show(const char *format, const T *device, int n, int status) {
    printf("%d:", status);
    int places[] = {0, 1, n / 2, n - 1};
    for (int place : places) {
        T value;
        cudaMemcpy(&value, device + place, sizeof value, cudaMemcpyDefault);
        printf(format, value);
    }
    printf("\n");
}

void sample(curandGenerator_t generator, void *memory) {
    unsigned *bits = (unsigned *)memory;
    float *floats = (float *)memory;
    double *doubles = (double *)memory;
    show(" %.7f", floats, 10, curandGenerateUniform(generator, floats, 10));
    curandSetPseudoRandomGeneratorSeed(generator, 1234);
    show(" %u", bits, 5000, curandGenerate(generator, bits, 5000));
    show(" %.7f", floats, 9001, curandGenerateUniform(generator, floats, 9001));
    show(" %.4f", floats, 9000, curandGenerateNormal(generator, floats, 9000, 1, 2));
    show(" %.14f", doubles, 5000, curandGenerateUniformDouble(generator, doubles, 5000));
    show(" %.10f", doubles, 9000, curandGenerateNormalDouble(generator, doubles, 9000, 1, 2));
    show(" %.4f", floats, 100, curandGenerateLogNormal(generator, floats, 100, 0, 0.5f));
    printf("%d\n", curandGenerateNormal(generator, floats, 3, 0, 1));
    curandSetGeneratorOffset(generator, 10001);
    show(" %u", bits, 5000, curandGenerate(generator, bits, 5000));
    printf("%d\n", curandDestroyGenerator(generator));
}

int main() {
    static double host[9000];
    void *device;
    cudaMalloc(&device, sizeof host);
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    sample(generator, device);
    curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_XORWOW);
    sample(generator, host);
}
