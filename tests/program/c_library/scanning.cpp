#include <stdio.h>

#define TRY(text, format, ...)                                                        \
    {                                                                                 \
        int a = -1, b = -1; long l = -1; short h = -1; float f = -1; double d = -1;   \
        char s[20] = "?", c = '?';                                                    \
        int count = sscanf(text, format, __VA_ARGS__);                                \
        printf("%d: %d %d %ld %d %g %g %s %c\n", count, a, b, l, h, f, d, s, c);      \
    }

int main() {
    TRY("12 -34", "%d%d", &a, &b)
    TRY("", "%d", &a)
    TRY("   ", "%d", &a)
    TRY("x", "%d", &a)
    TRY("7", "%d %d", &a, &b)
    TRY("12345", "%2d%2hd%ld", &a, &h, &l)
    TRY("0x1f 017 ff", "%i %i %lx", &a, &b, &l)
    TRY("17 4294967295", "%o %u", &a, &b)
    TRY("1.5e2,-.25", "%f,%lf", &f, &d)
    TRY("3-4", "%d-%d", &a, &b)
    TRY("1e40 inf", "%g %le", &f, &d)
    TRY("  word rest", "%3s%c%n", s, &c, &a)
    TRY(" x", " %c", &c)
    TRY("key name=5", "%[^=]=%d", s, &a)
    TRY("ab-]z", "%[]a-b-]%c", s, &c)
    TRY("1 2 50% 3", "%*d %d %d%% %hd", &a, &b, &h)
    TRY("1;2", "%d,%d", &a, &b)

    int count;
    float value, sum = 0;
    scanf("%d", &count);
    while (count-- && scanf("%f", &value) == 1) sum += value;
    char rest[20];
    printf("%g %d ", sum, getchar());
    printf("%s", fgets(rest, sizeof rest, stdin));
    printf("%d\n", scanf("%d", &count));
}
