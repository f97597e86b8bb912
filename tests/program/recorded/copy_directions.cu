// Every cudaMemcpyKind between every two kinds of memory: the status, and whether the bytes moved.
#include <cstdio>
#include <cstdlib>

int main() {
    const char *names[] = {"host", "pinned", "managed", "device"};
    int *memory[4] = {(int *)malloc(8)};
    cudaMallocHost(&memory[1], 8);
    cudaMallocManaged(&memory[2], 8);
    cudaMalloc(&memory[3], 8);
    for (int from = 0; from < 4; from++)
        for (int to = 0; to < 4; to++) {
            printf("%s to %s:", names[from], names[to]);
            for (int kind = 1; kind < 6; kind++) {
                int one = 1, zero = 0, moved;
                cudaMemcpy(memory[from], &one, 4, cudaMemcpyDefault);
                cudaMemcpy(memory[to] + 1, &zero, 4, cudaMemcpyDefault);
                cudaError_t status = cudaMemcpy(memory[to] + 1, memory[from], 4, (cudaMemcpyKind)kind);
                cudaMemcpy(&moved, memory[to] + 1, 4, cudaMemcpyDefault);
                printf(" %d/%d", status, moved);
            }
            printf("\n");
        }
    int value = 0;
    printf("%d\n", cudaMemcpy(memory[3], &value, 4, cudaMemcpyHostToHost));
    printf("%d\n", cudaMemcpy(&value, memory[3], 4, cudaMemcpyHostToHost));
}
