// Each graph of three nodes, updated from each: the result, and the node that is blamed.
#include <cstdio>

cudaGraphNode_t nodes[3];

cudaGraph_t with_edges(int edges) {
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0);
    for (auto &node : nodes) cudaGraphAddEmptyNode(&node, graph, 0, 0);
    if (edges & 1) cudaGraphAddDependencies(graph, nodes, nodes + 1, nullptr, 1);
    if (edges & 2) cudaGraphAddDependencies(graph, nodes, nodes + 2, nullptr, 1);
    if (edges & 4) cudaGraphAddDependencies(graph, nodes + 1, nodes + 2, nullptr, 1);
    return graph;
}

char name(cudaGraphNode_t node) {
    return !node ? '-' : node == nodes[0] ? 'a' : node == nodes[1] ? 'b' : 'c';
}

int main() {
    for (int before = 0; before < 8; before++) {
        cudaGraphExec_t instance;
        cudaGraphInstantiate(&instance, with_edges(before), 0);
        for (int after = 0; after < 8; after++) {
            cudaGraphExecUpdateResultInfo info = {};
            cudaGraphExecUpdate(instance, with_edges(after), &info);
            printf("%d%c%c", info.result, name(info.errorNode), after < 7 ? ' ' : '\n');
        }
    }
}
