#include <stdint.h>
struct B {
    int a : 3;
    unsigned b : 5;
    bool c : 1;
    long long d : 40;
    enum E { X, Y, Z } e : 2;
    unsigned : 0;
    char f : 4;
};
union U {
    B b;
    uint64_t w[2];
};
__global__ void test() {
    U u{};
    u.b.a = 5;
    u.b.b = -1;
    u.b.c = 2;
    u.b.d = -(1LL << 38);
    u.b.e = B::Z;
    u.b.f = 9;
    u.b.b++;
    u.b.a -= 3;
    int r = (u.b.b = 37);
    printf("%d %u %d %lld %d %d %d %llx %zu %d\n", u.b.a, u.b.b, u.b.c, (long long)u.b.d, u.b.e,
           u.b.f, r, (unsigned long long)u.w[0], sizeof(B), u.b.b - 10 < 0);
}
