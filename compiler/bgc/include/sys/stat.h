#pragma once

#define S_IFMT 0170000
#define S_IFDIR 0040000
#define S_IFREG 0100000
#define S_IRWXU 0700
#define S_IRUSR 0400
#define S_IWUSR 0200
#define S_IRWXG 0070
#define S_IRWXO 0007
#define S_IROTH 0004
#define S_IXOTH 0001
#define S_ISDIR(mode) (((mode) & S_IFMT) == S_IFDIR)
#define S_ISREG(mode) (((mode) & S_IFMT) == S_IFREG)

typedef unsigned mode_t;
struct stat { off_t st_size; time_t st_mtime; mode_t st_mode; };

__host__ int stat(const char *path, struct stat *status);
__host__ int mkdir(const char *path, mode_t mode);
