#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main() {
    FILE *file = fopen("missing/file", "r");
    printf("%d %s\n", file == NULL, strerror(errno));

    file = fopen("data.txt", "w");
    for (int i = 0; i < 10000; i++) {
        fputc('a' + i % 26, file);
        if (i % 3001 == 0) fprintf(file, "%d\n", i);
    }
    printf("%ld ", ftell(file));
    printf("%d ", fgetc(file));
    printf("%d\n", ferror(file));
    fclose(file);
    file = fopen("data.txt", "a");
    fputs("\n12 3.5 tail", file);
    fclose(file);

    file = fopen("data.txt", "r+");
    char line[8], *whole = NULL;
    size_t capacity = 0;
    printf("%c", fgetc(file));
    printf("%s", fgets(line, sizeof line, file));
    ungetc(fgetc(file) - 32, file);
    printf("%s ", fgets(line, sizeof line, file));
    printf("%zd ", getline(&whole, &capacity, file));
    free(whole);
    long sum = 0;
    for (int c; (c = getc(file)) != EOF;) sum += c;
    printf("%ld %d\n", sum, feof(file));
    fseek(file, -11, SEEK_END);
    int number;
    float real;
    printf("%d ", feof(file));
    printf("%d ", fscanf(file, "%d %f", &number, &real));
    printf("%d %g %ld\n", number, real, ftell(file));
    rewind(file);
    fgetc(file);
    fseek(file, 0, SEEK_CUR);
    fputc('!', file);
    rewind(file);
    printf("%zu %.6s\n", fread(line, 2, 3, file), line);
    fclose(file);

    double out[3] = {1, 2.5, -3}, in[4] = {};
    file = tmpfile();
    fwrite(out, sizeof(double), 3, file);
    rewind(file);
    size_t count = fread(in, sizeof(double), 4, file);
    printf("%zu %g %d\n", count, in[2], feof(file));
    rename("data.txt", "moved.txt");
    freopen("moved.txt", "r", stdin);
    printf("%c ", getchar());
    printf("%d %d\n", remove("data.txt"), remove("moved.txt"));
}
