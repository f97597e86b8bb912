#include <stdint.h>
struct N {
    int v;
    N *n;
};
__device__ void sw(int **a, int **b) {
    int *t = *a;
    *a = *b;
    *b = t;
}
__device__ int len(const N *n) { return n ? 1 + len(n->n) : 0; }
__global__ void test() {
    int a[3][4];
    for (int i = 0; i < 12; i++) (&a[0][0])[i] = i;
    int (*r)[4] = a + 1;
    int *p = r[1], *q = *r + 2;
    sw(&p, &q);
    N c{3, 0}, b{2, &c}, h{1, &b};
    void *v = &h;
    uintptr_t u = (uintptr_t)q;
    u = (u + 7) & ~(uintptr_t)3;
    float f = 1;
    unsigned char *by = (unsigned char *)&f;
    char s[] = "hey";
    const char *w[] = {"a", "bc"};
    printf("%d %d %d %d %d %d %d %s %c %d\n", *p, q[-1], (int)(q - p), len((N *)v), 2 [q],
           *(int *)u, by[3], w[1], s[1], p < q);
}
