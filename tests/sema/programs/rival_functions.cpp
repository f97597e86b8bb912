#include <math.h>
#include <stdio.h>

// The C library's function beats a template of the same name where both fit exactly.
template <class T> T round(T x) { return (int)(x + 0.5); }

void show(double) { printf("double "); }
void early() {
    auto call = [](int x) -> void { show(x); };
    call(1);
}
void show(int) { printf("int "); }

int main() {
    early(), show(1);
    printf("%g %g %zu\n", round(-2.5), round<double>(-2.5), sizeof scalbn(1.0f, 2));
}
