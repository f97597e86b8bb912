#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>

template <class Distribution, class Engine> void draw(Distribution distribution, Engine &engine) {
    for (int i = 0; i < 5; i++) printf("%.6g ", (double)distribution(engine));
    printf("\n");
}

template <class Engine> void sample(Engine engine) {
    engine.discard(1000);
    printf("%lu\n", (unsigned long)engine());
    draw(std::uniform_int_distribution<int>(-5, 100), engine);
    draw(std::uniform_int_distribution<unsigned>(), engine);
    draw(std::uniform_int_distribution<long>(0, 3L << 61), engine);
    draw(std::uniform_real_distribution<float>(-1, 1), engine);
    draw(std::uniform_real_distribution<>(0, 10), engine);
    draw(std::normal_distribution<float>(1, 2), engine);
    draw(std::normal_distribution<>(), engine);
    draw(std::lognormal_distribution<>(0, 0.5), engine);
    draw(std::exponential_distribution<>(2), engine);
    draw(std::bernoulli_distribution(0.4), engine);
    draw(std::discrete_distribution<>({1, 5, 2}), engine);
    for (int size : {9, 10}) {
        int deck[10];
        std::iota(deck, deck + size, 0);
        std::shuffle(deck, deck + size, engine);
        for (int i = 0; i < size; i++) printf("%d", deck[i]);
        printf("\n");
    }
}

int main() {
    sample(std::mt19937(42));
    sample(std::mt19937_64());
    sample(std::default_random_engine(7));
    std::random_device device;
    printf("%d\n", device() != device() || device() != device());
}
