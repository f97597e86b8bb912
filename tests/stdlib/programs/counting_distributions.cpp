#include <cstdio>
#include <random>
using namespace std;

template <class Distribution> void show(Distribution draw) {
    mt19937 engine(7);
    unsigned long digest = 0;
    for (int i = 0; i < 20000; i++) digest = digest * 31 + draw(engine);
    printf("%ld %lu\n", (long)draw(engine), digest);
}

int main() {
    for (double mean : {0.1, 4.0, 11.9, 12.0, 37.5, 1000.0, 1e6}) show(poisson_distribution<>(mean));
    for (int trials : {0, 1, 10, 16, 17, 100, 100000})
        for (double chance : {0.0, 0.03, 0.5, 0.77, 1.0}) show(binomial_distribution<>(trials, chance));
    for (double chance : {0.01, 0.5, 0.9}) show(geometric_distribution<>(chance));

    seed_seq none, few{1, 2};
    vector<long> many(700, -5);
    seed_seq more(many.begin(), many.end());
    for (seed_seq *seeds : {&none, &few, &more}) {
        for (int count : {0, 1, 2, 6, 7, 39, 68}) {
            vector<unsigned long> words(count);
            seeds->generate(words.begin(), words.end());
            printf("%lu ", count ? words.front() ^ words.back() * 3 : 0);
        }
        mt19937 narrow(*seeds);
        mt19937_64 wide;
        minstd_rand small(*seeds);
        wide.seed(*seeds);
        printf("%lu %lu %lu\n", narrow(), wide(), small());
    }
}
