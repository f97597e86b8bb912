__device__ float normal_cdf(float x) { return 0.5f * erfcf(-x * 0.70710678f); }

extern "C" __global__ void black_scholes(const float *spots, const float *years, float *calls,
                                         float strike, float rate, float volatility, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float spot = spots[i], t = years[i], spread = volatility * sqrtf(t);
  float d1 = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * t) / spread;
  calls[i] = spot * normal_cdf(d1) - strike * expf(-rate * t) * normal_cdf(d1 - spread);
}
