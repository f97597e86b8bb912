// Pitches of one row, advice on managed memory, and arguments that are easy to get wrong.
#include "show.h"

__global__ void nothing() {}

cudaError_t texture_on(cudaResourceType type, char *memory) {
    cudaResourceDesc resource = {};
    resource.resType = type;
    if (memory) resource.res.linear = {memory, cudaCreateChannelDesc<float>(), 64};
    cudaTextureDesc settings = {};
    cudaTextureObject_t object;
    return cudaCreateTextureObject(&object, &resource, &settings, nullptr);
}

int main() {
    char host[64] = {}, *device, *managed, *spare;
    cudaMalloc(&device, 1024), cudaMallocManaged(&managed, 8192);
    SHOW(cudaMemcpy2D(device, 0, host, 0, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 8, host, 8, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 8, host, 8, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemset2D(device, 4, 0, 8, 1));
    SHOW(cudaMemset2D(device, 4, 0, 8, 2));

    cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, cpu = {cudaMemLocationTypeHost, 0}, unset = {};
    cudaMemLocation cpu_as_a_device = {cudaMemLocationTypeDevice, cudaCpuDeviceId};
    SHOW(cudaMallocManaged(&spare, 64, 0));
    SHOW(cudaMallocManaged(&spare, 64, cudaMemAttachHost));
    SHOW(cudaMemPrefetchAsync(managed + 8, 8184, gpu, 0));
    SHOW(cudaMemPrefetchAsync(managed, 8192, cpu, 0));
    SHOW(cudaMemPrefetchAsync(managed, 8196, gpu, 0));
    SHOW(cudaMemPrefetchAsync(managed, 0, gpu, 0));
    SHOW(cudaMemPrefetchAsync(managed, 8192, unset, 0));
    SHOW(cudaMemPrefetchAsync(managed, 8192, cpu_as_a_device, 0));
    SHOW(cudaMemAdvise(managed, 8192, cudaMemAdviseSetReadMostly, cpu_as_a_device));
    SHOW(cudaMemAdvise(managed, 8192, cudaMemAdviseSetAccessedBy, cpu_as_a_device));
    SHOW(cudaMemAdvise(managed, 8192, cudaMemAdviseSetPreferredLocation, cpu));
    SHOW(cudaMemAdvise(managed, 8196, cudaMemAdviseSetReadMostly, gpu));
    cudaDeviceSynchronize();

    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    SHOW(cudaMallocArray(&array, &format, 0, 4));
    SHOW(texture_on(cudaResourceTypeArray, nullptr));
    SHOW(texture_on(cudaResourceTypeLinear, device + 16));
    SHOW(texture_on(cudaResourceTypeLinear, device + 512));

    cudaGraph_t graph;
    cudaGraphNode_t first, second;
    cudaGraphExec_t instance;
    cudaStream_t stream;
    cudaGraphCreate(&graph, 0), cudaStreamCreate(&stream);
    cudaGraphAddEmptyNode(&first, graph, nullptr, 0), cudaGraphAddEmptyNode(&second, graph, &first, 1);
    SHOW(cudaGraphAddDependencies(graph, &first, &second, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &first, &first, nullptr, 1));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    nothing<<<1, 1, 0, stream>>>();
    cudaStreamEndCapture(stream, &graph), cudaGraphInstantiate(&instance, graph, 0);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(cudaGraphLaunch(instance, stream));
    SHOW(cudaStreamEndCapture(stream, &graph));
}
