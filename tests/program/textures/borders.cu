// A border's colour takes the texels' format.
#include <cstdio>

template <class T> __global__ void look(cudaTextureObject_t texture) {
    T border = tex2D<T>(texture, -5, 0);
    printf("%.6g %.6g %.6g %.6g\n", (double)border.x, (double)border.y, (double)border.z, (double)border.w);
}

template <class T> void border_of(cudaChannelFormatDesc format, cudaTextureReadMode mode) {
    cudaResourceDesc resource = {};
    cudaMallocArray(&resource.res.array.array, &format, 4, 4);
    cudaTextureDesc settings = {{cudaAddressModeBorder, cudaAddressModeBorder}};
    settings.readMode = mode;
    const float colours[] = {0.7777f, -0.4321f, 300, 0.1234f};
    for (int i = 0; i < 4; i++) settings.borderColor[i] = colours[i];
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &settings, NULL);
    look<T><<<1, 1>>>(texture);
    cudaDeviceSynchronize();
}

int main() {
    auto plain = cudaReadModeElementType, scaled = cudaReadModeNormalizedFloat;
    border_of<float4>(cudaCreateChannelDesc<float2>(), plain);
    border_of<float4>(cudaCreateChannelDesc(16, 16, 16, 16, cudaChannelFormatKindFloat), plain);
    border_of<float4>(cudaCreateChannelDesc<uchar4>(), scaled);
    border_of<float4>(cudaCreateChannelDesc<char4>(), scaled);
    border_of<float4>(cudaCreateChannelDesc<ushort4>(), scaled);
    border_of<float4>(cudaCreateChannelDesc<short4>(), scaled);
    border_of<int4>(cudaCreateChannelDesc<uchar4>(), plain);
    border_of<int4>(cudaCreateChannelDesc<short4>(), plain);
}
