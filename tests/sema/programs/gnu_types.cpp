#include <stdio.h>
#include <stdlib.h>

#define SWAP(a, b) { __typeof__(a) kept = a; a = b; b = kept; }

int main() {
    int items[] = {1, 2, 3}, *last = items + 2, &first = items[0];
    SWAP(items[0], items[1]) SWAP(*last, first) SWAP(first, items[1])
    printf("%d %d %d\n", items[0], items[1], items[2]);

    // A flat allocation, indexed by row and column.
    int width = items[2];
    float(*grid)[width] = (float(*)[width])calloc(3 * width, sizeof(float));
    grid[2][1] = 5;
    printf("%zu %g\n", sizeof *grid, (*grid)[2 * width + 1]);
}
