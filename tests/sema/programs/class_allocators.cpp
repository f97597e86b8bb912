#include <stdio.h>
#include <stdlib.h>
struct M {
    void *operator new(size_t n) {
        printf("n%zu ", n);
        return malloc(n);
    }
    void operator delete(void *p) {
        printf("d ");
        free(p);
    }
    void *operator new[](size_t n) {
        printf("N%zu ", n);
        return malloc(n);
    }
    void operator delete[](void *p) {
        printf("D ");
        free(p);
    }
};
struct E : M {
    int v = 3;
};
struct F : M {
    long v;
    ~F() { printf("~"); }
};
int main() {
    E *e = new E;
    printf("%d ", e->v);
    delete e;
    e = new E[3];
    delete[] e;
    F *f = new F[2];
    delete[] f;
    f = nullptr;
    delete f;
    E *g = ::new E;
    ::delete g;
    puts("");
}
