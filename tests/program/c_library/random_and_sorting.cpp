#include <stdio.h>
#include <stdlib.h>

struct Item { int key, order; };
int by_key(const void *a, const void *b) { return ((const Item *)a)->key - ((const Item *)b)->key; }

int main() {
    for (int i = 0; i < 40; i++) printf("%d ", rand());
    unsigned seeds[] = {0, 1, 42, 2147483647, 2147483648u, 4294967295u};
    for (unsigned seed : seeds) {
        srand(seed);
        for (int i = 0; i < 1000; i++) rand();
        printf("\n%d", rand());
        printf(" %ld", random());
        srand48(seed);
        printf(" %d %.17g", rand_r(&seed), drand48());
        printf(" %ld", lrand48());
        printf(" %ld", mrand48());
    }
    alignas(4) char words[] = "d1..a2..d3..b4..a5..c6..b7...";
    for (int start = 0; start < 2; start++) {
        qsort(words + start, 7, 4, [](const void *a, const void *b) { return *(char *)a - *(char *)b; });
        printf("\n%s", words);
    }
    Item items[37];
    for (int i = 0; i < 37; i++) items[i] = {rand() % 9 * 2, i};
    qsort(items, 37, sizeof(Item), by_key);
    for (Item item : items) printf("\n%d %d", item.key, item.order);
    for (Item wanted = {0}; wanted.key < 5; wanted.key++)
        printf("\n%d", bsearch(&wanted, items, 37, sizeof(Item), by_key) != NULL);
    printf("\n%d %d %d\n", div(-7, 2).quot, div(-7, 2).rem, ((int *)calloc(5, 4))[4]);
}
