// The generators, and what can be drawn from them. These also serve host generators.
#pragma once

// Normal numbers come in pairs. The second waits here for the next call of the same kind.
struct __bgc_normal_spares {
    enum Kind { none, normal, log_normal };
    Kind float_kind, double_kind;
    float float_value;
    double double_value;
};

#include <bgc/curand/philox.h>
#include <bgc/curand/xorwow.h>

template <class State>
void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset, State *state) {
    state->seed(seed);
    state->skip_sequences(sequence);
    state->skip(offset);
    state->spares = {};
}
template <class State> void skipahead(unsigned long long count, State *state) { state->skip(count); }
template <class State> void skipahead_sequence(unsigned long long count, State *state) {
    state->skip_sequences(count);
}
template <class State> unsigned curand(State *state) { return state->next(); }

// In (0, 1].
template <class State> float curand_uniform(State *state) { return state->next() * 0x1p-32f + 0x1p-33f; }
template <class State> double __bgc_uniform_53_bits(State *state) {
    unsigned long long low = state->next(), high = state->next();
    return (low ^ high << 21) * 0x1p-53 + 0x1p-54;
}
inline double curand_uniform_double(curandStateXORWOW *state) { return __bgc_uniform_53_bits(state); }
inline double curand_uniform_double(curandStatePhilox4_32_10 *state) { return state->next() * 0x1p-32 + 0x1p-32; }

// The Box-Muller transform.
template <class State> float2 curand_normal2(State *state) {
    float radius = sqrtf(-2 * logf(curand_uniform(state))), angle = 6.2831855f * curand_uniform(state);
    return {radius * sinf(angle), radius * cosf(angle)};
}
template <class State> double2 curand_normal2_double(State *state) {
    double radius = sqrt(-2 * log(__bgc_uniform_53_bits(state))), half_turns = 2 * __bgc_uniform_53_bits(state);
    return {radius * sinpi(half_turns), radius * cospi(half_turns)};
}
template <class State> float2 curand_log_normal2(State *state, float mean, float deviation) {
    float2 pair = curand_normal2(state);
    return {expf(mean + deviation * pair.x), expf(mean + deviation * pair.y)};
}
template <class State> double2 curand_log_normal2_double(State *state, double mean, double deviation) {
    double2 pair = curand_normal2_double(state);
    return {exp(mean + deviation * pair.x), exp(mean + deviation * pair.y)};
}

template <class T, class Draw>
T __bgc_one_of_pair(__bgc_normal_spares::Kind wanted, __bgc_normal_spares::Kind &kept, T &spare, Draw draw) {
    if (kept == wanted) return kept = __bgc_normal_spares::none, spare;
    auto pair = draw();
    kept = wanted, spare = pair.y;
    return pair.x;
}
template <class State> float curand_normal(State *state) {
    return __bgc_one_of_pair(__bgc_normal_spares::normal, state->spares.float_kind, state->spares.float_value,
                             [=] { return curand_normal2(state); });
}
template <class State> double curand_normal_double(State *state) {
    return __bgc_one_of_pair(__bgc_normal_spares::normal, state->spares.double_kind, state->spares.double_value,
                             [=] { return curand_normal2_double(state); });
}
template <class State> float curand_log_normal(State *state, float mean, float deviation) {
    return __bgc_one_of_pair(__bgc_normal_spares::log_normal, state->spares.float_kind, state->spares.float_value,
                             [=] { return curand_log_normal2(state, mean, deviation); });
}
template <class State> double curand_log_normal_double(State *state, double mean, double deviation) {
    return __bgc_one_of_pair(__bgc_normal_spares::log_normal, state->spares.double_kind, state->spares.double_value,
                             [=] { return curand_log_normal2_double(state, mean, deviation); });
}

inline uint4 curand4(curandStatePhilox4_32_10 *state) {
    return {state->next(), state->next(), state->next(), state->next()};
}
inline float4 curand_uniform4(curandStatePhilox4_32_10 *state) {
    return {curand_uniform(state), curand_uniform(state), curand_uniform(state), curand_uniform(state)};
}
inline float4 curand_normal4(curandStatePhilox4_32_10 *state) {
    float2 first = curand_normal2(state), second = curand_normal2(state);
    return {first.x, first.y, second.x, second.y};
}
