#include <stdio.h>
#include <stdlib.h>
static int cnt;
void *operator new(size_t n) {
    cnt++;
    return malloc(n);
}
void operator delete(void *p) noexcept { free(p); }
int main() {
    int *p = new int(3);
    printf("%d %d\n", *p, cnt);
    delete p;
}
