#include <stdio.h>
#include <stdlib.h>
#pragma pack(push, 1)
struct H {
    unsigned short t;
    unsigned s;
    unsigned short a, b;
    unsigned o;
};
#pragma pack(pop)
struct __attribute__((packed)) G {
    char c;
    double d;
};
typedef struct {
    char c;
    int i;
} __attribute__((packed)) I;
#pragma pack(2)
struct J {
    char c;
    long l;
};
#pragma pack()
struct L {
    char c;
    int i;
};
int main() {
    H h{1, 2, 3, 4, 5};
    G g{1, 2.5};
    printf("%zu %zu %zu %zu %zu %u %g\n", sizeof(H), sizeof(G), sizeof(I), sizeof(J), sizeof(L),
           h.o, g.d);
}
