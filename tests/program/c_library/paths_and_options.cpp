#include <errno.h>
#include <getopt.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int main() {
    struct stat status;
    mkdir("made", 0755);
    int again = mkdir("made", 0755);
    printf("%d %d\n", again, errno == EEXIST);
    FILE *file = fopen("made/five", "w");
    fputs("12345", file), fclose(file);
    stat("made/five", &status);
    printf("%ld %d %d\n", status.st_size, S_ISREG(status.st_mode), S_ISDIR(status.st_mode));
    printf("%d %d %d\n", access("made/five", R_OK), access("made/six", F_OK), stat("made/six", &status));
    char folder[4096];
    printf("%d %d\n", getcwd(folder, sizeof folder) == folder, !getcwd(folder, 1));
    setenv("SOME_NAME", "1", 1), unsetenv("SOME_NAME");
    printf("%d %s %d\n", !getenv("SOME_NAME"), setlocale(LC_ALL, "C"), !setlocale(LC_ALL, "Russian"));

    int quiet = 0;
    option options[] = {{"size", required_argument, 0, 's'}, {"quiet", no_argument, &quiet, 7}, {0, 0, 0, 0}};
    const char *words[] = {"a.out", "--size=3", "-s", "4", "--size", "5", "--quiet", "--loud", "rest"};
    for (int letter; (letter = getopt_long(9, (char **)words, "s:", options, NULL)) != -1;)
        printf("%d %s\n", letter, letter == 's' ? optarg : "");
    printf("%d %s\n", quiet, words[optind]);
}
