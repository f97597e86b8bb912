// Random number engines, with the parameters that the C++ standard gives them.
#pragma once

namespace std {
// How many whole bits a value from 0 to `most` holds.
constexpr size_t __whole_bits(unsigned long most) { return most == ~0UL ? 64 : most ? 1 + __whole_bits((most - 1) / 2) : 0; }

class seed_seq;

struct random_device {
    typedef unsigned result_type;
    static constexpr unsigned min() { return 0; }
    static constexpr unsigned max() { return ~0U; }
    __host__ unsigned operator()() {
        // The clock's noise, through SplitMix64's mixer. It seeds simulations, and is no secret.
        unsigned long bits = state_ += __bgc_nanoseconds(CLOCK_REALTIME);
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return bits >> 32;
    }

private:
    unsigned long state_ = 0;
};

template <class T, unsigned long Multiplier> class __minimal_standard {
    static constexpr unsigned long modulus_ = 2147483647;
    T state_;

public:
    typedef T result_type;
    static constexpr T default_seed = 1;
    static constexpr T min() { return 1; }
    static constexpr T max() { return modulus_ - 1; }

    __minimal_standard() : state_(default_seed) {}
    explicit __minimal_standard(T value) { seed(value); }
    __host__ explicit __minimal_standard(seed_seq &seeds) { seed(seeds); }
    __host__ void seed(seed_seq &seeds) {
        unsigned words[4];
        seeds.generate(words, words + 4), seed(words[3]);
    }
    void seed(T value = default_seed) { state_ = value % modulus_ ? value % modulus_ : 1; }
    T operator()() { return state_ = state_ * Multiplier % modulus_; }
    void discard(unsigned long long count) {
        for (unsigned long factor = Multiplier; count; count /= 2, factor = factor * factor % modulus_)
            if (count % 2) state_ = state_ * factor % modulus_;
    }
};
typedef __minimal_standard<unsigned long, 16807> minstd_rand0;
typedef __minimal_standard<unsigned long, 48271> minstd_rand;
typedef minstd_rand0 default_random_engine;

template <class Word> class __mersenne_twister {
    static constexpr bool wide_ = sizeof(Word) == 8;
    static constexpr int size_ = wide_ ? 312 : 624, shift_ = wide_ ? 156 : 397;
    Word state_[size_];
    int index_;

public:
    typedef unsigned long result_type;
    static constexpr result_type default_seed = 5489;
    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return (Word)-1; }

    __mersenne_twister() { seed(); }
    explicit __mersenne_twister(result_type value) { seed(value); }
    __host__ explicit __mersenne_twister(seed_seq &seeds) { seed(seeds); }
    __host__ void seed(seed_seq &seeds) { seeds.generate((unsigned *)state_, (unsigned *)(state_ + size_)), index_ = size_; }
    void seed(result_type value = default_seed) {
        Word word = value, multiplier = wide_ ? 6364136223846793005 : 1812433253;
        for (int i = 0; i < size_; i++) {
            state_[i] = word;
            word = multiplier * (word ^ word >> (wide_ ? 62 : 30)) + i + 1;
        }
        index_ = size_;
    }
    result_type operator()() {
        int index = index_;
        if (index == size_) twist(state_), index = 0;
        index_ = index + 1;
        return tempered(state_[index]);
    }
    void discard(unsigned long long count) {
        while (count--) (*this)();
    }

private:
    static void twist(Word *state) {
        Word own = state[0];
        for (int i = 0, far = shift_; i < size_; i++, far = far + 1 == size_ ? 0 : far + 1) {
            Word next = state[i + 1 == size_ ? 0 : i + 1], joined = (own & ~(Word)0x7fffffff) | (next & 0x7fffffff);
            state[i] = state[far] ^ joined >> 1 ^ (-(joined & 1) & (Word)(wide_ ? 0xb5026f5aa96619e9 : 0x9908b0df));
            own = next;
        }
    }
    static Word tempered(Word word) {
        word ^= word >> (wide_ ? 29 : 11) & (Word)(wide_ ? 0x5555555555555555 : 0xffffffff);
        word ^= word << (wide_ ? 17 : 7) & (Word)(wide_ ? 0x71d67fffeda60000 : 0x9d2c5680);
        word ^= word << (wide_ ? 37 : 15) & (Word)(wide_ ? 0xfff7eee000000000 : 0xefc60000);
        return word ^ word >> (wide_ ? 43 : 18);
    }
};
typedef __mersenne_twister<unsigned> mt19937;
typedef __mersenne_twister<unsigned long> mt19937_64;
}
