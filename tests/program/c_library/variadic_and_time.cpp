#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

void note(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vprintf(format, list);
    va_end(list);
}

double total(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count--) {
        int weight = va_arg(list, int);
        sum += weight * va_arg(list, double);
    }
    puts(va_arg(list, const char *));
    va_end(list);
    return sum;
}

void goodbye() { puts("goodbye"); }

int main() {
    int early;
    short late[2] = {-1, -1};
    printf("ab%n%5d%hn|\n", &early, 7, late);
    printf("%2$s %1$d %1$*3$d %4$.*3$f %5$d\n", early, "two", (int)late[0], 0.5, (int)late[1]);
    atexit(goodbye);
    note("%s %d %.1f %c\n", "note", -3, 2.5f, 'c');
    printf("%g\n", total(2, -2, 1.5, 3, 0.25f, "last"));
    char small[6];
    printf("%d %s\n", snprintf(small, sizeof small, "%d", 12345678), small);
    printf("%" PRId64 " %" PRIu64 " %d %ld %zu\n", INT64_MIN, UINT64_MAX, INT_MIN, LONG_MAX, SIZE_MAX);
    printf("%a %a %a %a %a %a\n", FLT_MAX, FLT_MIN, FLT_EPSILON, DBL_MAX, DBL_MIN, DBL_EPSILON);

    time_t moment = 1700000000;
    tm date = *gmtime(&moment);
    char text[40];
    strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S %a %j", &date);
    printf("%s %d %s", text, date.tm_wday, asctime(&date));
    printf("%d\n", mktime(localtime(&moment)) == moment);
    timeval before, after, passed;
    gettimeofday(&before, NULL);
    usleep(2000);
    gettimeofday(&after, NULL);
    timersub(&after, &before, &passed);
    printf("%d %d\n", passed.tv_sec * 1000000 + passed.tv_usec >= 2000, time(NULL) > moment);

    char words[][8] = {"name", "-ab", "5", "-b7", "-x", "rest"}, *arguments[7] = {};
    for (int i = 0; i < 6; i++) arguments[i] = words[i];
    opterr = 0;
    for (int option; (option = getopt(6, arguments, "ab:")) != -1;) printf("%c %s\n", option, optarg ? optarg : "-");
    printf("%d\n", optind);
}
