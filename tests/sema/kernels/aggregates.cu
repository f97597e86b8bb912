struct I {
    short s[3];
    float f;
};
struct O {
    I i[2];
    char c;
    I *p = nullptr;
    int d = 7;
};
__device__ O mk() { return {{{{1, 2}, 3}, 4, 5, 6, 7}, 'x'}; }
__global__ void test() {
    O o = mk(), z{};
    O c = o;
    c.i[1] = c.i[0];
    z = c;
    int m[][2] = {1, 2, 3};
    char n[2][4] = {"ab", "c"};
    printf("%d %g %d %c %d %zu %s %d\n", z.i[1].s[1], o.i[1].f, o.i[0].s[2], z.c, z.d, sizeof m,
           n[1], mk().i[1].s[2]);
}
