#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

int sign(int x) { return (x > 0) - (x < 0); }

int main() {
    char text[40] = "one, two,,three", padded[8];
    printf("%zu %zu %zu\n", strlen(text), strspn(text, "neo"), strcspn(text, "w"));
    printf("%s|%s|%s|%s\n", strchr(text, ','), strrchr(text, ','), strstr(text, "tw"), strpbrk(text, "ht"));
    printf("%d %d %d\n", !strchr(text, 'z'), !strstr(text, "threes"), !*strchr(text, 0));
    for (char *word = strtok(text, ", "); word; word = strtok(NULL, ", ")) puts(word);
    strncpy(padded, "abc", sizeof padded);
    printf("%d %s\n", padded[7], strncat(strcat(strcpy(text, "a"), "bc"), "defg", 2));
    printf("%d %d %d %d %d\n", sign(strcmp("ab", "abc")), sign(strcmp("\xff", "a")), strncmp("abx", "aby", 2),
           strcasecmp("MiXed", "mixED"), sign(memcmp("b", "a", 1)));
    char *copy = std::strcpy((char *)std::malloc(7), "abcdef");
    memmove(copy + 1, copy, 4);
    copy = (char *)realloc(copy, 100);
    printf("%s %s\n", strcat(copy, "!"), (char *)memchr(copy, 'c', 6));
    free(copy);

    int (*tests[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                           islower, isprint, ispunct, isspace, isupper, isxdigit};
    for (auto test : tests) {
        int sum = 0;
        for (int c = -1; c < 256; c++) sum += test(c) ? c * c : 0;
        printf("%d ", sum);
    }
    printf("%c%c%c\n", toupper('a'), tolower('Z'), toupper('1'));

    const char *numerals[] = {"  -12x", "0x1F", "0x", "017", "9223372036854775808", "-1", "zz", "", "1e3", "+.5e-1",
                              "1e", "0x1.8p1", "1e999", "-infinity", "nan", "99999999999999999999999"};
    for (const char *numeral : numerals) {
        char *end;
        for (int base = 0; base <= 36; base += base ? 20 : 16) {
            errno = 0;
            long value = strtol(numeral, &end, base);
            printf("%ld/%d/%d ", value, (int)(end - numeral), errno == ERANGE);
        }
        double real = strtod(numeral, &end);
        printf("%lu %d %g/%d\n", strtoul(numeral, NULL, 10), atoi(numeral), real, (int)(end - numeral));
    }
}
