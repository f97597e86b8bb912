// Graphs. A node is described by issuing its work to a stream that is always being captured.
#pragma once

#define __BGC_NODE_STREAM ((cudaStream_t)5)

typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;

enum cudaStreamCaptureMode {
    cudaStreamCaptureModeGlobal,
    cudaStreamCaptureModeThreadLocal,
    cudaStreamCaptureModeRelaxed,
};
enum cudaGraphNodeType {
    cudaGraphNodeTypeKernel,
    cudaGraphNodeTypeMemcpy,
    cudaGraphNodeTypeMemset,
    cudaGraphNodeTypeHost,
    cudaGraphNodeTypeGraph,
    cudaGraphNodeTypeEmpty,
    cudaGraphNodeTypeWaitEvent,
    cudaGraphNodeTypeEventRecord,
};
enum cudaGraphExecUpdateResult {
    cudaGraphExecUpdateSuccess,
    cudaGraphExecUpdateError,
    cudaGraphExecUpdateErrorTopologyChanged,
    cudaGraphExecUpdateErrorNodeTypeChanged,
    cudaGraphExecUpdateErrorFunctionChanged,
    cudaGraphExecUpdateErrorParametersChanged,
    cudaGraphExecUpdateErrorNotSupported,
};
struct cudaGraphExecUpdateResultInfo { cudaGraphExecUpdateResult result; cudaGraphNode_t errorNode, errorFromNode; };

struct cudaKernelNodeParams { void *func; dim3 gridDim, blockDim; unsigned sharedMemBytes; void **kernelParams, **extra; };
struct cudaMemsetParams { void *dst; size_t pitch; unsigned value, elementSize; size_t width, height; };
struct cudaHostNodeParams { cudaHostFn_t fn; void *userData; };

__host__ cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
__host__ cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph);
__host__ cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags);
__host__ cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph);
__host__ cudaError_t cudaGraphDestroy(cudaGraph_t graph);

__host__ cudaError_t __bgc_fill_elements(void *to, size_t pitch, unsigned value, unsigned size, size_t width, size_t height);
__host__ cudaError_t __bgc_describe_graph(cudaGraph_t graph);
__host__ inline cudaError_t __bgc_describe(const cudaKernelNodeParams *p) {
    return cudaLaunchKernel((const void *)p->func, p->gridDim, p->blockDim, p->kernelParams, p->sharedMemBytes,
                            __BGC_NODE_STREAM);
}
__host__ inline cudaError_t __bgc_describe(const cudaMemcpy3DParms *p) { return cudaMemcpy3DAsync(p, __BGC_NODE_STREAM); }
__host__ inline cudaError_t __bgc_describe(const cudaMemsetParams *p) {
    return __bgc_fill_elements(p->dst, p->pitch, p->value, p->elementSize, p->width, p->height);
}
__host__ inline cudaError_t __bgc_describe(const cudaHostNodeParams *p) {
    return cudaLaunchHostFunc(__BGC_NODE_STREAM, p->fn, p->userData);
}

__host__ cudaError_t __bgc_add_node(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
                                    cudaGraphNodeType type);
__host__ cudaError_t __bgc_change_node(cudaGraphExec_t instance, cudaGraphNode_t node, cudaGraphNodeType type);

#define __BGC_NODE_CALLS(add, set, set_in_instance, type, describe, ...)                                             \
    __host__ inline cudaError_t add(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,          \
                                    size_t after_count, __VA_ARGS__) {                                               \
        cudaError_t status = describe;                                                                               \
        return status ? status : __bgc_add_node(node, graph, after, after_count, type);                              \
    }                                                                                                                \
    __host__ inline cudaError_t set_in_instance(cudaGraphExec_t instance, cudaGraphNode_t node, __VA_ARGS__) {       \
        cudaError_t status = describe;                                                                               \
        return status ? status : __bgc_change_node(instance, node, type);                                            \
    }                                                                                                                \
    __host__ inline cudaError_t set(cudaGraphNode_t node, __VA_ARGS__) {                                             \
        cudaError_t status = describe;                                                                               \
        return status ? status : __bgc_change_node(nullptr, node, type);                                             \
    }
#define __BGC_NODE_KIND(Kind, Parameters)                                                                            \
    __BGC_NODE_CALLS(cudaGraphAdd##Kind##Node, cudaGraph##Kind##NodeSetParams, cudaGraphExec##Kind##NodeSetParams,   \
                     cudaGraphNodeType##Kind, __bgc_describe(parameters), const Parameters *parameters)
__BGC_NODE_KIND(Kernel, cudaKernelNodeParams)
__BGC_NODE_KIND(Memcpy, cudaMemcpy3DParms)
__BGC_NODE_KIND(Memset, cudaMemsetParams)
__BGC_NODE_KIND(Host, cudaHostNodeParams)
__BGC_NODE_CALLS(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D,
                 cudaGraphNodeTypeMemcpy, cudaMemcpyAsync(to, from, size, kind, __BGC_NODE_STREAM), void *to,
                 const void *from, size_t size, cudaMemcpyKind kind)
#undef __BGC_NODE_KIND
#undef __BGC_NODE_CALLS

__host__ inline cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                                                  size_t count) {
    return __bgc_add_node(node, graph, after, count, cudaGraphNodeTypeEmpty);
}
__host__ inline cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                                       const cudaGraphNode_t *after, size_t count, cudaGraph_t child) {
    cudaError_t status = __bgc_describe_graph(child);
    return status ? status : __bgc_add_node(node, graph, after, count, cudaGraphNodeTypeGraph);
}

// CUDA 13 put a table of edge data before the count in these three.
struct cudaGraphEdgeData;
__host__ cudaError_t __bgc_add_dependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count);
__host__ cudaError_t __bgc_graph_edges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count);
__host__ cudaError_t __bgc_node_dependencies(cudaGraphNode_t node, cudaGraphNode_t *after, size_t *count);
#define __BGC_EDGE_CALLS(...)                                                                                        \
    __host__ inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,             \
                                                         const cudaGraphNode_t *to, __VA_ARGS__ size_t count) {      \
        return __bgc_add_dependencies(graph, from, to, count);                                                       \
    }                                                                                                                \
    __host__ inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,     \
                                                  __VA_ARGS__ size_t *count) {                                       \
        return __bgc_graph_edges(graph, from, to, count);                                                            \
    }                                                                                                                \
    __host__ inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *after,           \
                                                             __VA_ARGS__ size_t *count) {                            \
        return __bgc_node_dependencies(node, after, count);                                                          \
    }
__BGC_EDGE_CALLS()
__BGC_EDGE_CALLS(const cudaGraphEdgeData *, )
#undef __BGC_EDGE_CALLS

__host__ cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
__host__ cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
__host__ cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type);
__host__ cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams *parameters);

// What a graph allocates lasts for all its launches, so it can always be launched again.
enum cudaGraphInstantiateFlags { cudaGraphInstantiateFlagAutoFreeOnLaunch = 1 };
__host__ cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *instance, cudaGraph_t graph,
                                                   unsigned long long flags = 0);
__host__ cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance);
__host__ inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *instance, cudaGraph_t graph,
                                                 unsigned long long flags = 0) {
    return cudaGraphInstantiateWithFlags(instance, graph, flags);
}
__host__ inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *instance, cudaGraph_t graph,
                                                 cudaGraphNode_t *, char *, size_t) {
    return cudaGraphInstantiateWithFlags(instance, graph);
}
__host__ inline cudaError_t cudaGraphUpload(cudaGraphExec_t, cudaStream_t) { return __bgc_cuda_error(); }

__host__ cudaError_t __bgc_update_graph(cudaGraphExec_t instance, cudaGraph_t graph, cudaGraphNode_t *culprit,
                                        cudaGraphExecUpdateResult *result);
__host__ inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph, cudaGraphNode_t *culprit,
                                                cudaGraphExecUpdateResult *result) {
    return __bgc_update_graph(instance, graph, culprit, result);
}
__host__ inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph,
                                                cudaGraphExecUpdateResultInfo *info) {
    *info = {};
    return __bgc_update_graph(instance, graph, &info->errorNode, &info->result);
}

__host__ cudaError_t __bgc_start_graph(cudaGraphExec_t instance, cudaStream_t stream);
__host__ bool __bgc_resume_graph(cudaHostNodeParams *call);
__host__ inline cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
    cudaError_t status = __bgc_start_graph(instance, stream);
    for (cudaHostNodeParams call; __bgc_resume_graph(&call);) call.fn(call.userData);
    return status;
}
