#include <stdint.h>
union FI {
    float f;
    uint32_t u;
    struct {
        uint32_t m : 23, e : 8, s : 1;
    } b;
    uint8_t by[4];
    __device__ FI(float x) : f(x) {}
};
struct Tg {
    int k;
    union {
        int i;
        double d;
        char c[3];
    };
};
__global__ void test() {
    FI v(-6.5f);
    v.b.e++;
    v.by[0] = 1;
    Tg t{1, {5}};
    Tg u = t;
    u.d = 1;
    u.c[0] = 1;
    printf("%a %x %d %d %d %zu %a\n", v.f, v.u, v.b.e, v.b.s, t.i, sizeof t, u.d);
}
