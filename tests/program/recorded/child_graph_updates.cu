// A child graph of three nodes, updated from each other: the result, and the node that is blamed.
#include <cstdio>

cudaGraphNode_t inner[4], first, child, last;

void nothing(void *) {}

// Shapes 0 to 7 differ in their edges, 8 has a host node, 9 a fourth node, and 10 none.
cudaGraph_t with_shape(int shape, int depth) {
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0);
    if (depth) {
        cudaGraph_t inside = with_shape(shape, depth - 1);
        cudaGraphAddEmptyNode(&first, graph, 0, 0);
        cudaGraphAddChildGraphNode(&child, graph, &first, 1, inside);
        cudaGraphAddEmptyNode(&last, graph, &child, 1);
        return graph;
    }
    cudaHostNodeParams call = {nothing, nullptr};
    for (int i = 0; i < (shape == 10 ? 0 : shape == 9 ? 4 : 3); i++) {
        if (shape == 8 && i == 1) cudaGraphAddHostNode(inner + i, graph, 0, 0, &call);
        else cudaGraphAddEmptyNode(inner + i, graph, 0, 0);
    }
    if (shape > 7) return graph;
    if (shape & 1) cudaGraphAddDependencies(graph, inner, inner + 1, nullptr, 1);
    if (shape & 2) cudaGraphAddDependencies(graph, inner, inner + 2, nullptr, 1);
    if (shape & 4) cudaGraphAddDependencies(graph, inner + 1, inner + 2, nullptr, 1);
    return graph;
}

char name(cudaGraphNode_t node) {
    return !node ? '-' : node == first ? 'f' : node == child ? 'c' : node == last ? 'l' : '?';
}

int main() {
    for (int depth = 1; depth < 3; depth++)
        for (int before = 0; before < 11; before++) {
            cudaGraphExec_t instance;
            cudaGraphInstantiate(&instance, with_shape(before, depth), 0);
            for (int after = 0; after < 11; after++) {
                cudaGraphExecUpdateResultInfo info = {};
                cudaGraphExecUpdate(instance, with_shape(after, depth), &info);
                printf("%d%c%c", info.result, name(info.errorNode), after < 10 ? ' ' : '\n');
            }
        }
}
