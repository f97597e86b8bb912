// Files belong to bgc/program/libc/. Only a window of bytes lives here, so that a loop of small
// reads or writes need not leave the module for each one.
#pragma once

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

struct FILE {
    int descriptor;
    int next;                   // The next byte of the window to read or write.
    int readable, writable;     // Where the window ends. At least one of them is zero.
    unsigned char window[4096];
};
typedef const long *__bgc_arguments;

static FILE __bgc_stdin = {0}, __bgc_stdout = {1}, __bgc_stderr = {2};
#define stdin (&__bgc_stdin)
#define stdout (&__bgc_stdout)
#define stderr (&__bgc_stderr)

__host__ FILE *fopen(const char *path, const char *mode);
__host__ FILE *freopen(const char *path, const char *mode, FILE *file);
__host__ FILE *tmpfile();
__host__ int fclose(FILE *file);
__host__ int fflush(FILE *file);
__host__ int remove(const char *path);
__host__ int rename(const char *from, const char *to);
__host__ inline int setvbuf(FILE *, char *, int, size_t) { return 0; }
__host__ inline void setbuf(FILE *, char *) {}
__host__ inline int fileno(FILE *file) { return file->descriptor; }

__host__ size_t __bgc_read(void *to, size_t size, size_t count, FILE *file);
__host__ size_t __bgc_write(const void *from, size_t size, size_t count, FILE *file);
__host__ inline bool __bgc_fits(size_t size, size_t count, int room) { return room > 0 && count <= room / size; }
__host__ inline size_t fread(void *to, size_t size, size_t count, FILE *file) {
    if (!size || !count) return 0;
    if (!file || !__bgc_fits(size, count, file->readable - file->next)) return __bgc_read(to, size, count, file);
    __bgc_memmove(to, file->window + file->next, size * count);
    return file->next += size * count, count;
}
__host__ inline size_t fwrite(const void *from, size_t size, size_t count, FILE *file) {
    if (!size || !count) return 0;
    if (!file || !__bgc_fits(size, count, file->writable - file->next)) return __bgc_write(from, size, count, file);
    __bgc_memmove(file->window + file->next, (void *)from, size * count);
    return file->next += size * count, count;
}
__host__ int fseek(FILE *file, long offset, int origin);
__host__ long ftell(FILE *file);
__host__ int feof(FILE *file);
__host__ int ferror(FILE *file);
__host__ void clearerr(FILE *file);
__host__ inline void rewind(FILE *file) { fseek(file, 0, SEEK_SET), clearerr(file); }

__host__ int __bgc_get_byte(FILE *file);
__host__ int __bgc_unget_byte(int byte, FILE *file);
__host__ int __bgc_put_byte(int byte, FILE *file);
__host__ inline int fgetc(FILE *file) {
    if (file && file->next < file->readable) return file->window[file->next++];
    return __bgc_get_byte(file);
}
__host__ inline int ungetc(int byte, FILE *file) {
    if (file && file->readable && file->next && byte != EOF) return file->window[--file->next] = byte;
    return __bgc_unget_byte(byte, file);
}
__host__ inline int fputc(int byte, FILE *file) {
    // The byte comes before the count, which the console reads at any moment.
    if (file && file->next < file->writable) return file->window[file->next] = byte, file->window[file->next++];
    return __bgc_put_byte(byte, file);
}
__host__ inline int getc(FILE *file) { return fgetc(file); }
__host__ inline int getchar() { return fgetc(stdin); }
__host__ inline int putc(int byte, FILE *file) { return fputc(byte, file); }
__host__ inline int putchar(int byte) { return fputc(byte, stdout); }

__host__ char *fgets(char *to, int size, FILE *file);
__host__ inline ssize_t getdelim(char **line, size_t *capacity, int delimiter, FILE *file) {
    size_t length = 0;
    for (int byte = EOF; byte != delimiter && (byte = fgetc(file)) != EOF; (*line)[++length] = 0) {
        if (!*line || length + 2 > *capacity) *line = (char *)realloc(*line, *capacity = 2 * length + 120);
        (*line)[length] = byte;
    }
    return length ? length : -1;
}
__host__ inline ssize_t getline(char **line, size_t *capacity, FILE *file) {
    return getdelim(line, capacity, '\n', file);
}
__host__ int fputs(const char *text, FILE *file);
__host__ int puts(const char *text);
__host__ void perror(const char *prefix);

__host__ int printf(const char *format, ...);
__host__ int fprintf(FILE *file, const char *format, ...);
__host__ int sprintf(char *to, const char *format, ...);
__host__ int snprintf(char *to, size_t size, const char *format, ...);
__host__ int vprintf(const char *format, __bgc_arguments arguments);
__host__ int vfprintf(FILE *file, const char *format, __bgc_arguments arguments);
__host__ int vsprintf(char *to, const char *format, __bgc_arguments arguments);
__host__ int vsnprintf(char *to, size_t size, const char *format, __bgc_arguments arguments);

template <class... Arguments> __device__ int printf(const char *format, Arguments... arguments) {
    return __bgc_printf(format, arguments...), (int)sizeof...(Arguments);
}

__host__ int fscanf(FILE *file, const char *format, ...);
__host__ int sscanf(const char *text, const char *format, ...);
__host__ int vfscanf(FILE *file, const char *format, __bgc_arguments arguments);
__host__ inline int scanf(const char *format, ...) {
    return vfscanf(stdin, format, (__bgc_arguments)__bgc_va_list());
}
