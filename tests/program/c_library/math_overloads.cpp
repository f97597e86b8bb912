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
}
