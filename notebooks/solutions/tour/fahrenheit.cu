__global__ void fahrenheit(const float *celsius, float *out) {
    out[threadIdx.x] = celsius[threadIdx.x] * 1.8f + 32;
}
