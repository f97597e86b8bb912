// Every bit of sinf and cosf, which lessons make their data with.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main() {
    for (float range = 0x1p-20f; range < 1e30f; range *= range < 1e9f ? 3 : 1000) {
        unsigned long digest = 0;
        for (int i = 0; i < 20000; i++) {
            float x = (rand() / (float)RAND_MAX * 2 - 1) * range, both[2] = {sinf(x), cosf(x)};
            unsigned long bits;
            memcpy(&bits, both, sizeof bits);
            digest = digest * 31 + bits;
        }
        printf("%g %lx\n", range, digest);
    }
    volatile float zero = -0.0f, far = 1000;
    printf("%g %g %g %d\n", sinf(zero), cosf(zero), sinf(far), isnan(cosf(far / zero)) != 0);
}
