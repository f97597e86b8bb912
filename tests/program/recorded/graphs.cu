// Graphs built node by node, changed after they are instantiated, and captured across streams.
#include "show.h"

__global__ void add(int *x, int amount) { x[threadIdx.x] += amount; }
__global__ void twice(int *x) { x[threadIdx.x] *= 2; }

int *host;
void CUDART_CB note(void *sum) { *(int *)sum += host[0]; }

void run(const char *label, cudaGraphExec_t instance, cudaStream_t stream) {
    cudaGraphLaunch(instance, stream);
    cudaStreamSynchronize(stream);
    printf("%s: %d %d\n", label, host[0], host[3]);
}

cudaGraph_t capture(cudaStream_t stream, int *x, int amount, int times) {
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < times; i++) add<<<1, 4, 0, stream>>>(x, amount);
    cudaMemcpyAsync(host, x, 16, cudaMemcpyDeviceToHost, stream);
    cudaStreamEndCapture(stream, &graph);
    return graph;
}

void describe(cudaGraph_t graph) {
    size_t nodes, roots, edges;
    cudaGraphGetNodes(graph, NULL, &nodes);
    cudaGraphGetRootNodes(graph, NULL, &roots);
    cudaGraphGetEdges(graph, NULL, NULL, NULL, &edges);
    cudaGraphNode_t all[8];
    cudaGraphGetNodes(graph, all, &nodes);
    int counts[6] = {};
    for (size_t i = 0; i < nodes; i++) {
        cudaGraphNodeType type;
        cudaGraphNodeGetType(all[i], &type);
        counts[type]++;
    }
    printf("%zu nodes, %zu roots, %zu edges; by type", nodes, roots, edges);
    for (int count : counts) printf(" %d", count);
    printf("\n");
}

int main() {
    int *x, amount = 5, sum = 0;
    cudaMalloc(&x, 16);
    cudaMallocHost(&host, 16);
    cudaStream_t stream, other;
    cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100);
    cudaStreamCreate(&other);
    unsigned flags;
    int priority;
    cudaStreamGetFlags(stream, &flags);
    cudaStreamGetPriority(stream, &priority);
    printf("flags %u, priority %d\n", flags, priority);

    cudaGraph_t graph, child, clone;
    cudaGraphNode_t fill, adding, doubling, copy, noting, empty, inner;
    cudaGraphCreate(&graph, 0);
    cudaGraphCreate(&child, 0);
    void *arguments[] = {&x, &amount};
    cudaKernelNodeParams launch = {};
    launch.func = (void *)twice, launch.gridDim = dim3(1), launch.blockDim = dim3(4), launch.kernelParams = arguments;
    cudaGraphAddKernelNode(&inner, child, NULL, 0, &launch);
    // Added before the nodes that it must follow.
    SHOW(cudaGraphAddMemcpyNode1D(&copy, graph, NULL, 0, host, x, 16, cudaMemcpyDeviceToHost));
    cudaMemsetParams pattern = {x, 0, 1000, 4, 4, 1};
    SHOW(cudaGraphAddMemsetNode(&fill, graph, NULL, 0, &pattern));
    launch.func = (void *)add;
    SHOW(cudaGraphAddKernelNode(&adding, graph, &fill, 1, &launch));
    SHOW(cudaGraphAddChildGraphNode(&doubling, graph, &adding, 1, child));
    SHOW(cudaGraphAddDependencies(graph, &doubling, &copy, NULL, 1));
    cudaHostNodeParams call = {note, &sum};
    SHOW(cudaGraphAddHostNode(&noting, graph, &copy, 1, &call));
    SHOW(cudaGraphAddEmptyNode(&empty, graph, &noting, 1));
    SHOW(cudaGraphAddEmptyNode(&empty, graph, &inner, 1));
    describe(graph);

    cudaGraphExec_t instance;
    amount = 7;
    SHOW(cudaGraphInstantiate(&instance, graph, 0));
    run("as built", instance, stream);
    SHOW(cudaGraphKernelNodeSetParams(adding, &launch));
    run("only the graph changed", instance, stream);
    cudaKernelNodeParams read;
    cudaGraphKernelNodeGetParams(adding, &read);
    printf("reads back %d threads and %d\n", read.blockDim.x, *(int *)read.kernelParams[1]);
    read.blockDim.x = 2;
    SHOW(cudaGraphExecKernelNodeSetParams(instance, adding, &read));
    run("the instance changed", instance, stream);
    SHOW(cudaGraphExecKernelNodeSetParams(instance, fill, &read));
    cudaGraphClone(&clone, graph);
    cudaGraphDestroy(graph);
    cudaGraphInstantiate(&instance, clone, 0);
    run("a clone", instance, stream);
    printf("the host node saw %d\n", sum);

    cudaGraphExecUpdateResultInfo info;
    cudaGraphInstantiate(&instance, capture(stream, x, 1, 2), 0);
    run("captured", instance, stream);
    SHOW(cudaGraphExecUpdate(instance, capture(stream, x, 100, 2), &info));
    run("updated", instance, stream);
    SHOW(cudaGraphExecUpdate(instance, capture(stream, x, 100, 3), &info));
    printf("%d: %s\n", info.result, cudaGetErrorString(cudaErrorGraphExecUpdateFailure));

    cudaEvent_t fork, join;
    cudaEventCreate(&fork), cudaEventCreate(&join);
    cudaStreamCaptureStatus status;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(x, 0, 16, stream);
    cudaEventRecord(fork, stream);
    cudaStreamWaitEvent(other, fork);
    cudaStreamIsCapturing(other, &status);
    add<<<1, 2, 0, stream>>>(x, 1);
    add<<<1, 2, 0, other>>>(x + 2, 2);
    cudaEventRecord(join, other);
    cudaStreamWaitEvent(stream, join);
    cudaMemcpyAsync(host, x, 16, cudaMemcpyDeviceToHost, stream);
    cudaLaunchHostFunc(stream, note, &sum);
    SHOW(cudaStreamEndCapture(stream, &graph));
    describe(graph);
    sum = 0;
    cudaGraphInstantiate(&instance, graph, 0);
    run("forked", instance, stream);
    run("forked again", instance, stream);
    printf("status %d, sum %d\n", status, sum);
}
