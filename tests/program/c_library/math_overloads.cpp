// The type and the value of math calls whose arguments are not of one floating type.
#include <math.h>
#include <stdio.h>

#include <algorithm>
#include <limits>
#include <type_traits>

template <class T> void show(const char *call, T value) {
    const char *type = std::is_same_v<T, float> ? "float" : std::is_same_v<T, double> ? "double" : std::is_same_v<T, bool> ? "bool"
                       : std::is_integral_v<T> ? "integer" : "long double";
    printf("%s: %s %.12g\n", call, type, (double)value);
}
#define SHOW(...) show(#__VA_ARGS__, __VA_ARGS__)

int main() {
    float f = 2.5f;
    double d = 1.7;
    int n = 3;
    SHOW(jn(-n, d)), SHOW(jn(-n, -d)), SHOW(jn(-2, d)), SHOW(yn(-n, d)), SHOW(yn(-n, 0.0)), SHOW(jn(1, n));
    SHOW(lgamma(1.0001)), SHOW(lgammaf(f - 0.5001f));

    int second;
    size_t size = 8;
    SHOW(frexp(size, &second)), SHOW(second), SHOW(frexp(f, &second));
    SHOW(ldexp(n, 2)), SHOW(ldexp(f, size)), SHOW(scalbn(n, 2)), SHOW(scalbln(n, 2)), SHOW(scalbln(f, 200));
    SHOW(remquo(n, 2, &second)), SHOW(remquo(f, 2, &second)), SHOW(remquo(f, d, &second)), SHOW(remquo(f, f, &second));
    SHOW(ilogb(n)), SHOW(ilogb(f)), SHOW(lround(n)), SHOW(lround(f)), SHOW(llround(size)), SHOW(lrint(f)), SHOW(llrint(n));

    long double wide = -2;
    SHOW(std::abs(wide)), SHOW(std::max(fabs(wide), wide)), SHOW(pow(wide, n)), SHOW(pow(f, n)), SHOW(sqrt(true));
}
