// Philox 4x32-10: ten rounds of a cipher turn each value of a counter into four numbers.
#pragma once

struct curandStatePhilox4_32_10 {
    unsigned long long block, sequence;
    unsigned key[2], numbers[4], position;
    __bgc_normal_spares spares;

    void encrypt() {
        unsigned a = block, b = block >> 32, c = sequence, d = sequence >> 32;
        for (unsigned round = 0; round < 10; round++) {
            unsigned long long first = 0xD2511F53ull * a, second = 0xCD9E8D57ull * c;
            a = (unsigned)(second >> 32) ^ b ^ (key[0] + round * 0x9E3779B9u);
            c = (unsigned)(first >> 32) ^ d ^ (key[1] + round * 0xBB67AE85u);
            b = second, d = first;
        }
        numbers[0] = a, numbers[1] = b, numbers[2] = c, numbers[3] = d;
    }

    unsigned next() {
        unsigned number = numbers[position++];
        if (position == 4) skip(0);
        return number;
    }

    void skip(unsigned long long count) {
        position += count % 4;
        unsigned long long blocks = count / 4 + position / 4;
        position %= 4;
        block += blocks;
        skip_sequences(block < blocks);
    }

    void skip_sequences(unsigned long long count) {
        sequence += count;
        encrypt();
    }

    void seed(unsigned long long seed) {
        key[0] = seed, key[1] = seed >> 32;
        block = sequence = position = 0;
    }
};
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;
