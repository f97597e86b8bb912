#include <stdint.h>
enum Sm : uint8_t { A = 200, B };
enum Big { H = 0x80000000u };
__global__ void test() {
    char c = 200;
    unsigned short us = 65535;
    int8_t s = -128;
    printf("%d %d %u %d %d %ld %d\n", c, us * 2, (unsigned)us * us, -s, B + B, (long)H + 1,
           -1 < 1u);
    uint8_t u = 250;
    u += 10;
    u >>= 1;
    s /= -1;
    float f = 16777217;
    bool b = 0.1;
    b += 1;
    long l = 1 << 31;
    int k = 7;
    k *= 1.5;
    k -= 0.5;
    printf("%d %d %.1f %d %ld %d %zu %zu\n", u, s, f, b, l, k, sizeof(c + c), sizeof('a'));
    printf("%d %d %d %lu\n", -7 / 2, -7 % 3, -7 >> 1, (unsigned long)-1 / 3);
}
