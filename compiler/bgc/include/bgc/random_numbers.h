// The C library's generators, with glibc's sequences.
#pragma once

#define RAND_MAX 2147483647

// Each number is the sum of those 3 and 31 places before it. The ring holds the last 32.
// It starts as `srand(1)` leaves it, so that `rand` tests nothing and is small enough to inline.
static unsigned __bgc_rand_ring[32] = {
    0xdb48f936, 0x14898454, 0x37ffd106, 0xb58bff9c, 0x59e17104, 0xcf918a49, 0x09378c83, 0x52c7a471,
    0x8d293ea9, 0x1f4fc301, 0xc3db71be, 0x39b44e1c, 0xf8a44ef9, 0x4c8b80b1, 0x19edc328, 0x87bf4bdd,
    0xc9b240e5, 0xe9ee4b1b, 0x4382aee7, 0x535b6b41, 0xf3bec5da, 0x991539b1, 0x16a5bce3, 0x6774a4cd,
    0x73b5def3, 0x3e01511e, 0x4e508aaa, 0x61048c05, 0xf5500617, 0x846b7115, 0x6a19892c, 0x896a97af,
};
static unsigned long __bgc_rand_count = 344;

__host__ inline unsigned __bgc_rand_step() {
    unsigned long n = __bgc_rand_count++;
    return __bgc_rand_ring[n & 31] = __bgc_rand_ring[(n - 3) & 31] + __bgc_rand_ring[(n - 31) & 31];
}

__host__ inline void srand(unsigned seed) {
    int word = seed ? seed : 1;
    for (int n = 0; n < 31; n++) {
        __bgc_rand_ring[n] = word;
        word = (int)(16807L * (word % 127773) - 2836L * (word / 127773));
        if (word < 0) word += 2147483647;
    }
    for (int n = 31; n < 34; n++) __bgc_rand_ring[n & 31] = __bgc_rand_ring[n - 31];
    for (__bgc_rand_count = 34; __bgc_rand_count < 344;) __bgc_rand_step();
}

__host__ inline int rand() { return __bgc_rand_step() >> 1; }
__host__ inline long random() { return rand(); }
__host__ inline void srandom(unsigned seed) { srand(seed); }

__host__ inline int rand_r(unsigned *state) {
    int result = 0;
    for (int part = 0; part < 3; part++) {
        *state = *state * 1103515245 + 12345;
        result = result << 10 ^ (*state >> 16 & (part ? 1023 : 2047));
    }
    return result;
}

static unsigned long __bgc_rand48_state;
__host__ inline unsigned long __bgc_rand48_step() {
    return __bgc_rand48_state = (__bgc_rand48_state * 0x5DEECE66D + 11) & 0xFFFFFFFFFFFF;
}
__host__ inline void srand48(long seed) { __bgc_rand48_state = (seed & 0xFFFFFFFF) << 16 | 0x330E; }
__host__ inline double drand48() { return __bgc_rand48_step() / 281474976710656.0; }
__host__ inline long lrand48() { return __bgc_rand48_step() >> 17; }
__host__ inline long mrand48() { return (int)(__bgc_rand48_step() >> 16); }
