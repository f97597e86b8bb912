#pragma once
#include <unistd.h>

#define no_argument 0
#define required_argument 1
#define optional_argument 2

struct option { const char *name; int has_arg, *flag, val; };

// A long option must be spelt out in full.
__host__ inline int getopt_long(int count, char *const *arguments, const char *letters, const option *options, int *index) {
    if (!__bgc_find_option(count, arguments, letters)) return -1;
    if (strncmp(arguments[optind], "--", 2)) return __bgc_short_option(count, arguments, letters);
    char *name = arguments[optind++] + 2;
    size_t length = strcspn(name, "=");
    const option *known = options;
    while (known->name && (strlen(known->name) != length || strncmp(known->name, name, length))) known++;
    optarg = name[length] ? name + length + 1 : known->has_arg == required_argument && optind < count ? arguments[optind++] : nullptr;
    if (!known->name || (known->has_arg == required_argument && !optarg)) {
        const char *format = known->name ? "%s: option '--%s' requires an argument\n" : "%s: unrecognized option '--%s'\n";
        if (opterr) fprintf(stderr, format, arguments[0], name);
        return '?';
    }
    if (index) *index = known - options;
    return known->flag ? (*known->flag = known->val, 0) : known->val;
}
