#include "show.h"

__global__ void add(int *sum, int amount) { *sum += amount; }
void announce(void *text) { puts((const char *)text); }

int main() {
    cudaStream_t stream, other;
    cudaEvent_t start, end, untimed;
    float milliseconds = -1;
    int *sum, *result, amount = 100;
    cudaStreamCreate(&stream);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    cudaMalloc(&sum, 4);
    cudaMallocHost(&result, 4);
    SHOW(cudaEventElapsedTime(&milliseconds, start, end));
    SHOW(cudaEventSynchronize(start));
    cudaEventRecord(start, stream);
    cudaMemsetAsync(sum, 0, 4, stream);
    add<<<1, 1, 0, stream>>>(sum, 1);
    void *arguments[] = {&sum, &amount};
    SHOW(cudaLaunchKernel(add, 1, 1, arguments, 0, stream));
    SHOW(cudaLaunchKernel((void *)add, 1, 2000, arguments, 0, stream));
    SHOW(cudaLaunchCooperativeKernel((void *)add, 1 << 20, 32, arguments));
    cudaEventRecord(end, stream);
    cudaEventRecord(untimed, stream);
    cudaLaunchHostFunc(stream, announce, (void *)"host function");
    cudaStreamSynchronize(stream);
    SHOW(cudaEventElapsedTime(&milliseconds, start, end));
    printf("%d\n", milliseconds > 0);
    SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));
    SHOW(cudaEventRecord(nullptr));

    cudaGraph_t graph;
    cudaGraphExec_t instance;
    size_t nodes;
    SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    add<<<1, 1, 0, stream>>>(sum, 10);
    cudaEventRecord(untimed, stream);
    cudaStreamWaitEvent(other, untimed);
    add<<<1, 1, 0, other>>>(sum, 1000);
    cudaEventRecord(untimed, other);
    cudaStreamWaitEvent(stream, untimed);
    cudaMemcpyAsync(result, sum, 4, cudaMemcpyDeviceToHost, stream);
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaGraphGetNodes(graph, nullptr, &nodes));
    SHOW(cudaGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
    SHOW(cudaGraphDestroy(graph));
    for (int i = 0; i < 3; i++) cudaGraphLaunch(instance, stream);
    cudaStreamSynchronize(stream);
    printf("%zu nodes, sum %d\n", nodes, *result);
    SHOW(cudaStreamEndCapture(stream, &graph));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaGraphExecDestroy(instance));
    SHOW(cudaStreamDestroy(stream));
    SHOW(cudaStreamDestroy(0));
}
