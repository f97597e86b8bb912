#include <stdio.h>
#include <stdlib.h>
static int cnt;
void *operator new(size_t n) {
    cnt++;
    return malloc(n);
}
void operator delete(void *p) noexcept { printf("unsized "), free(p); }
void operator delete(void *p, size_t n) noexcept { printf("%zu ", n), free(p); }
struct Base { virtual ~Base() {} };
struct Derived : Base { long more[3]; };
struct Fails { int part; Fails() { throw 1; } };
int main() {
    int *p = new int(3);
    printf("%d %d\n", *p, cnt);
    delete p;
    Base *base = new Derived;
    delete base;
    delete[] new int[2], delete[] new Derived[2];
    try { new Fails; } catch (int) { puts("caught"); }
}
