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
// The arguments that are no options, and have been passed over.
static int __bgc_operands_start = 1, __bgc_operands_end = 1;

// Moves the words read since the operands in front of them.
__host__ inline void __bgc_gather_operands(char **words) {
    if (__bgc_operands_end > optind) __bgc_operands_start = __bgc_operands_end = optind;
    for (; __bgc_operands_end < optind; __bgc_operands_start++, __bgc_operands_end++) {
        char *word = words[__bgc_operands_end];
        for (int i = __bgc_operands_end; i > __bgc_operands_start; i--) words[i] = words[i - 1], words[i - 1] = word;
    }
}

// As in glibc, options may follow operands, unless `letters` starts with a plus.
// When none is left, `optind` is at the operands, which have all been moved to the end.
__host__ inline bool __bgc_find_option(int count, char *const *words, const char *letters) {
    if (!optind) optind = __bgc_option_letter = 1;
    if (__bgc_option_letter > 1) return true;
    __bgc_gather_operands((char **)words);
    for (; optind < count; __bgc_operands_end = ++optind) {
        if (!strcmp(words[optind], "--")) {
            optind++, __bgc_gather_operands((char **)words);
            break;
        }
        if ((words[optind][0] == '-' && words[optind][1]) || *letters == '-') return true;
        if (*letters == '+') break;
    }
    optind = __bgc_operands_end = __bgc_operands_start;
    return false;
}

// Where `letters` starts with a minus, an operand is the value of option 1.
__host__ inline int __bgc_short_option(int count, char *const *words, const char *letters) {
    if (words[optind][0] != '-' || !words[optind][1]) return optarg = words[optind++], 1;
    letters += *letters == '+' || *letters == '-';
    char *letter = words[optind] + __bgc_option_letter++;
    const char *known = *letter == ':' ? nullptr : strchr(letters, *letter);
    bool takes_value = known && known[1] == ':', needs_value = takes_value && known[2] != ':', quiet = *letters == ':';
    if (takes_value || !letter[1]) optind++, __bgc_option_letter = 1;
    optarg = takes_value && letter[1] ? letter + 1 : needs_value && optind < count ? words[optind++] : nullptr;
    if (known && (optarg || !needs_value)) return *letter;
    optopt = *letter;
    const char *problem = known ? "option requires an argument" : "invalid option";
    if (opterr && !quiet) fprintf(stderr, "%s: %s -- '%c'\n", words[0], problem, optopt);
    return known && quiet ? ':' : '?';
}

__host__ inline int getopt(int count, char *const *arguments, const char *letters) {
    return __bgc_find_option(count, arguments, letters) ? __bgc_short_option(count, arguments, letters) : -1;
}
