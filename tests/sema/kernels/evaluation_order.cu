__device__ int f(int &c, int v) {
    printf("%d,", v);
    return c++;
}
__global__ void test() {
    int c = 0, a[8] = {};
    a[f(c, 1)] = f(c, 2);
    a[f(c, 3)] += f(c, 4);
    int x = f(c, 5) << f(c, 6);
    int i = 1;
    a[i++] = i;
    i = 2;
    i = i++ + 1;
    int b[] = {f(c, 7), f(c, 8)};
    int *p = a;
    *p++ = *p;
    (c > 2 ? i : x) = 9;
    (i += 1) *= 2;
    printf("%d %d %d %d %d %d\n", a[0], a[1], a[3], x, i, b[1]);
}
