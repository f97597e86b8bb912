#include <cstdio>

// Prints a call, what it returned, and the last error that it left.
#define SHOW(...)                                                                 \
    do {                                                                          \
        cudaError_t status = __VA_ARGS__;                                         \
        printf("%s: %d %d\n", #__VA_ARGS__, status, (int)cudaGetLastError());     \
    } while (0)
