// expf, logf and powf, which may miss glibc's last bit, but seldom and by no more.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int inexact, wrong;

void compare(float found, double exact) {
    float nearest = exact;
    if (found == nearest || (isnan(found) && isnan(nearest))) return;
    inexact++;
    wrong += found != nextafterf(nearest, INFINITY) && found != nextafterf(nearest, -INFINITY);
}

float within(float range) { return (rand() / (float)RAND_MAX * 2 - 1) * range; }

int main() {
    for (int i = 0; i < 100000; i++) {
        float x = within(i % 2 ? 110 : 2), any = ldexpf(fabsf(within(1)), i % 276 - 148);
        float near_one = 1 + within(0.001f), y = within(3), huge = within(1e5f);
        compare(expf(x), exp((double)x));
        compare(logf(any), log((double)any));
        compare(logf(near_one), log((double)near_one));
        compare(powf(any, y), pow((double)any, (double)y));
        compare(powf(near_one, huge), pow((double)near_one, (double)huge));
    }
    printf("%d wrong, and under one in a hundred inexact: %d\n", wrong, inexact < 5000);

    volatile float edges[] = {0, -0.0f, 1, -1, 2, -2, 3, 0.5f, 10, 1e-45f, 3e38f, INFINITY, -INFINITY, NAN};
    auto show = [](float value) { isnan(value) ? printf("nan ") : printf("%a ", value); };
    for (float x : edges) {
        show(expf(x)), show(logf(x));
        for (float y : edges) show(powf(x, y));
        printf("\n");
    }
}
