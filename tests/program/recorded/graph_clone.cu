// A clone keeps the order in which its nodes were added, whatever they depend on.
#include <cstdio>

void nothing(void *) {}

int main() {
    cudaGraph_t graph, copy;
    cudaGraphNode_t nodes[3];
    cudaHostNodeParams call = {nothing, nullptr};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddEmptyNode(nodes, graph, 0, 0);
    cudaGraphAddEmptyNode(nodes + 1, graph, nodes, 1);
    cudaGraphAddHostNode(nodes + 2, graph, 0, 0, &call);
    cudaGraphAddDependencies(graph, nodes + 2, nodes, nullptr, 1);
    cudaGraphClone(&copy, graph);
    size_t count = 3;
    cudaGraphGetNodes(copy, nodes, &count);
    for (auto node : nodes) {
        cudaGraphNodeType type;
        cudaGraphNodeGetType(node, &type);
        printf("%d\n", type);
    }
}
