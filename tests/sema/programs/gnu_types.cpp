#include <stdio.h>
#include <stdlib.h>

#define SWAP(a, b) { __typeof__(a) kept = a; a = b; b = kept; }
#define LARGER(a, b) ({ __typeof__(a) x = (a); __typeof__(b) y = (b); x > y ? x : y; })
#define SMALLER(a, b) ({ __typeof__(a) p = (a); __typeof__(b) q = (b); p < q ? p : q; })

int main() {
    int items[] = {1, 2, 3}, *last = items + 2, &first = items[0];
    SWAP(items[0], items[1]) SWAP(*last, first) SWAP(first, items[1])
    printf("%d %d %d\n", items[0], items[1], items[2]);

    __typeof__(short *) none = 0, also = none;
    __typeof__(int[3]) three = {items[0]};
    int turns = 300, clamped = LARGER(0.5, SMALLER(turns++, 255));
    printf("%zu %zu %d %d %zu\n", sizeof also, sizeof three, clamped, turns, sizeof({ char c = turns; c; }));

    // A flat allocation, indexed by row and column.
    int width = items[2];
    float(*grid)[width] = (float(*)[width])calloc(3 * width, sizeof(float));
    grid[2][1] = 5;
    printf("%zu %g\n", sizeof *grid, (*grid)[2 * width + 1]);
}
