// cuRAND's default generator: Marsaglia's xorshift on 160 bits, plus a counter.
#pragma once

#include <bgc/curand/xorwow_jumps.h>

struct curandStateXORWOW {
    unsigned d, v[5];
    __bgc_normal_spares spares;

    void shift() {
        unsigned t = v[0] ^ v[0] >> 2;
        v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = v[4];
        v[4] ^= v[4] << 4 ^ t ^ t << 1;
    }

    unsigned next() {
        shift();
        return v[4] + (d += 362437);
    }

    void jump(int log2_steps) {
        unsigned sum[5] = {};
        for (int word = 0; word < 5; word++) {
            unsigned terms = __bgc_xorwow_jumps[log2_steps][word];
            for (int bit = 0; bit < 32; bit++, terms >>= 1) {
                unsigned chosen = -(terms & 1);
                sum[0] ^= v[0] & chosen, sum[1] ^= v[1] & chosen, sum[2] ^= v[2] & chosen;
                sum[3] ^= v[3] & chosen, sum[4] ^= v[4] & chosen;
                shift();
            }
        }
        v[0] = sum[0], v[1] = sum[1], v[2] = sum[2], v[3] = sum[3], v[4] = sum[4];
    }

    void jump_many(unsigned long long count, int log2_steps) {
        for (; count; count >>= 1, log2_steps++)
            if (count & 1) jump(log2_steps);
    }

    void skip(unsigned long long count) {
        jump_many(count, 0);
        d += 362437 * (unsigned)count;
    }

    // Sequences are 2^67 steps apart, which leaves the 32-bit counter where it was.
    void skip_sequences(unsigned long long count) { jump_many(count, 67); }

    void seed(unsigned long long seed) {
        unsigned low = 1099087573u * ((unsigned)seed ^ 0xaad26b49u);
        unsigned high = 2591861531u * ((unsigned)(seed >> 32) ^ 0xf7dcefddu);
        d = 6615241 + low + high;
        v[0] = 123456789 + low, v[1] = 362436069 ^ low, v[2] = 521288629 + high;
        v[3] = 88675123 ^ high, v[4] = 5783321 + low;
    }
};
typedef curandStateXORWOW curandStateXORWOW_t;
typedef curandStateXORWOW curandState;
typedef curandStateXORWOW curandState_t;

struct curandStateMRG32k3a : curandStateXORWOW {
    void seed(unsigned long long seed) {
        __bgc_warn("bgc uses cuRAND's default generator in place of MRG32k3a: the distribution is the same, the numbers are not");
        curandStateXORWOW::seed(seed);
    }
};
typedef curandStateMRG32k3a curandStateMRG32k3a_t;
