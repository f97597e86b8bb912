struct S {
    int a[3];
};
__device__ S g;
__device__ S f(S s) {
    g.a[0] = 9;
    s.a[1] = s.a[0];
    return s;
}
__device__ void sw(S &a, S &b) {
    S t = a;
    a = b;
    b = t;
}
__device__ S rot(const S &s) { return S{{s.a[1], s.a[2], s.a[0]}}; }
struct P {
    int x, y;
};
__global__ void test() {
    g = {{1, 2, 3}};
    g = f(g);
    S h{{4, 5, 6}};
    h = rot(h);
    sw(h, h);
    P p{1, 2};
    p = {p.y, p.x};
    p = P{p.y + 1, p.x};
    printf("%d %d %d %d %d %d %d\n", g.a[0], g.a[1], h.a[0], h.a[1], h.a[2], p.x, p.y);
}
