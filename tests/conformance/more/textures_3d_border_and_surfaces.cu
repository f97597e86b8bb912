// A 3D texture is filtered, a bordered one gives zeros outside, and a surface is written and then sampled.
#include "show.h"

__global__ void paint(cudaSurfaceObject_t surface) {
  int x = threadIdx.x, y = threadIdx.y;
  surf2Dwrite(make_uchar4(40 * x, 60 * y, x ^ y, 255), surface, 4 * x, y);
}
__global__ void sample(cudaTextureObject_t volume, cudaTextureObject_t image, float *out) {
  int t = threadIdx.x;
  float4 pixel = tex2D<float4>(image, t - 0.5f, 1.5f);
  float results[] = {tex3D<float>(volume, t * 0.75f, 1.25f, 2.0f - t * 0.5f), pixel.x, pixel.y, pixel.w};
  for (int i = 0; i < 4; i++) out[4 * t + i] = results[i];
}

cudaTextureObject_t texture_of(cudaArray_t array, cudaTextureAddressMode mode, cudaTextureFilterMode filter, cudaTextureReadMode read) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = array;
  cudaTextureDesc description = {{mode, mode, mode}, filter, read};
  cudaTextureObject_t object;
  cudaCreateTextureObject(&object, &resource, &description, nullptr);
  return object;
}

int main() {
  float values[2][3][4];
  for (int i = 0; i < 24; i++) values[i / 12][i / 4 % 3][i % 4] = i * i;
  cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>(), pixels = cudaCreateChannelDesc<uchar4>();
  cudaArray_t volume, image;
  cudaMalloc3DArray(&volume, &floats, make_cudaExtent(4, 3, 2));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(values, 16, 4, 3), copy.dstArray = volume;
  copy.extent = make_cudaExtent(4, 3, 2), copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  cudaMallocArray(&image, &pixels, 4, 3, cudaArraySurfaceLoadStore);
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = image;
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &resource);
  paint<<<1, dim3(4, 3)>>>(surface);
  float *out = zeros<float>(24);
  sample<<<1, 6>>>(texture_of(volume, cudaAddressModeClamp, cudaFilterModeLinear, cudaReadModeElementType),
                   texture_of(image, cudaAddressModeBorder, cudaFilterModePoint, cudaReadModeNormalizedFloat), out);
  show(out, 6, 4);
}
