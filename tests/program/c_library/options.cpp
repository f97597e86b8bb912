#include <getopt.h>
#include <stdio.h>
#include <string.h>

void parse(const char *letters, const char *line, bool with_long) {
    char text[80], *words[16] = {};
    int count = 0;
    for (char *word = strtok(strcpy(text, line), " "); word; word = strtok(NULL, " ")) words[count++] = word;
    option options[] = {{"size", required_argument, 0, 'n'}, {"out", optional_argument, 0, 'o'}, {0, 0, 0, 0}};
    optind = opterr = 0;
    for (int letter; (letter = with_long ? getopt_long(count, words, letters, options, NULL) : getopt(count, words, letters)) != -1;)
        printf("%d=%s@%d ", letter, optarg ? optarg : "", optind);
    printf("%d:", optind);
    for (int i = 0; i < count; i++) printf(" %s", words[i]);
    puts("");
}

int main() {
    const char *lines[] = {"a", "a one two", "a one -n 3 two -v three", "a -vn4 one - -vv", "a one -v -- -n two", "a --",
                           "a one -o -ofile -x", "a -v one -n", "a -n -- one -v"};
    const char *choices[] = {"n:vo::", "+n:vo::", "-n:vo::", "+:n:vo::"};
    for (const char *letters : choices) {
        for (const char *line : lines) parse(letters, line, false), parse(letters, line, true);
        parse(letters, "a one --size 3 two --out --out=x --size=5 three", true);
    }
}
