#pragma once

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

#define _SC_CLK_TCK 2
#define _SC_PAGESIZE 30
#define _SC_NPROCESSORS_ONLN 84
#define F_OK 0
#define X_OK 1
#define W_OK 2
#define R_OK 4

typedef int pid_t;
typedef unsigned useconds_t;

__host__ pid_t getpid();
__host__ int access(const char *path, int mode);
__host__ char *getcwd(char *to, size_t size);
__host__ inline long sysconf(int name) {
    return name == _SC_CLK_TCK ? 100 : name == _SC_PAGESIZE ? 4096 : name == _SC_NPROCESSORS_ONLN ? 1 : -1;
}
__host__ inline int isatty(int) { return 0; }
__host__ inline void _exit(int status) { _Exit(status); }
__host__ inline int unlink(const char *path) { return remove(path); }
__host__ inline unsigned sleep(unsigned seconds) { return __bgc_sleep(seconds), 0; }
__host__ inline int usleep(useconds_t microseconds) { return __bgc_sleep(microseconds * 1e-6), 0; }

static char *optarg;
static int optind = 1, opterr = 1, optopt = '?';
static int __bgc_option_letter = 1;

// POSIX's getopt, which stops at the first argument that is no option.
__host__ inline int getopt(int count, char *const *arguments, const char *options) {
    if (optind >= count || arguments[optind][0] != '-' || !arguments[optind][1]) return -1;
    if (!strcmp(arguments[optind], "--")) return optind++, -1;
    char *letter = arguments[optind] + __bgc_option_letter++;
    const char *known = *letter == ':' ? nullptr : strchr(options, *letter);
    bool takes_value = known && known[1] == ':', quiet = *options == ':';
    if (takes_value || !letter[1]) optind++, __bgc_option_letter = 1;
    optarg = !takes_value ? nullptr : letter[1] ? letter + 1 : optind < count ? arguments[optind++] : nullptr;
    if (known && (optarg || !takes_value)) return *letter;
    optopt = *letter;
    const char *problem = known ? "option requires an argument" : "invalid option";
    if (opterr && !quiet) fprintf(stderr, "%s: %s -- '%c'\n", arguments[0], problem, optopt);
    return known && quiet ? ':' : '?';
}
