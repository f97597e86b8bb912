// The ways of a C library that comes as one header.
#include <math.h>
#include <stdio.h>

#if defined(__x86_64__)
#include <emmintrin.h>
static int doubled(int x) { return _mm_cvtsi128_si32(_mm_slli_epi32(_mm_set1_epi32(x), 1)); }
#else
static int doubled(int x) { return 2 * x; }
#endif

extern "C" int level;
extern "C" const char *names[], *last;
extern "C" int given = 4;
extern "C" typedef struct { int size; } Image;
extern "C" struct Pair { int a, b; };
extern "C" int raised(Image);
extern "C" { int zeroed; }

int main() {
    printf("%d %s %s %d %d %d\n", level, names[1], last, given, zeroed, raised({Pair{1, 2}.b}));
    // The second root is just above the middle of two floats, and its nearest double is on it.
    volatile double middle = 1 + 0x1p-24;
    printf("%a %a %a\n", fsqrt(given + 1), fsqrt(middle * middle + 0x1p-52), fsqrt(middle * middle));
}

int level = 8;
const char *names[] = {"a", "b"}, *last = "c";
int raised(Image image) { return doubled(image.size) + level; }
