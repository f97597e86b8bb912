// cuRAND's host interface. A generator deals its numbers out from 4096 sequences in turn, as
// cuRAND's default ordering does.
#pragma once
#define CURAND_H_

#include <bgc/curand/distributions.h>
#include <bgc/library_errors.h>

enum curandStatus {
    CURAND_STATUS_SUCCESS = 0,
    CURAND_STATUS_VERSION_MISMATCH = 100,
    CURAND_STATUS_NOT_INITIALIZED,
    CURAND_STATUS_ALLOCATION_FAILED,
    CURAND_STATUS_TYPE_ERROR,
    CURAND_STATUS_OUT_OF_RANGE,
    CURAND_STATUS_LENGTH_NOT_MULTIPLE,
    CURAND_STATUS_DOUBLE_PRECISION_REQUIRED,
    CURAND_STATUS_LAUNCH_FAILURE = 201,
    CURAND_STATUS_PREEXISTING_FAILURE,
    CURAND_STATUS_INITIALIZATION_FAILED,
    CURAND_STATUS_ARCH_MISMATCH,
    CURAND_STATUS_INTERNAL_ERROR = 999,
};
typedef curandStatus curandStatus_t;

enum curandRngType {
    CURAND_RNG_PSEUDO_DEFAULT = 100,
    CURAND_RNG_PSEUDO_XORWOW = 101,
    CURAND_RNG_PSEUDO_MRG32K3A = 121,
    CURAND_RNG_PSEUDO_MTGP32 = 141,
    CURAND_RNG_PSEUDO_MT19937 = 142,
    CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
    CURAND_RNG_QUASI_DEFAULT = 200,
    CURAND_RNG_QUASI_SOBOL32 = 201,
};
typedef curandRngType curandRngType_t;

constexpr unsigned __bgc_curand_sequences = 4096;

// Gives a sequence its share of `count` draws. Draw 0 falls to sequence `first`.
template <class Draw>
void __bgc_curand_deal(curandState *states, unsigned sequence, unsigned first, size_t count, Draw draw) {
    curandState state = states[sequence];
    for (size_t i = (sequence - first) % __bgc_curand_sequences; i < count; i += __bgc_curand_sequences)
        draw(&state, i);
    states[sequence] = state;
}
template <class Draw> __global__ void curand_generate(curandState *states, unsigned first, size_t count, Draw draw) {
    __bgc_curand_deal(states, blockIdx.x * blockDim.x + threadIdx.x, first, count, draw);
}

struct curandGenerator_st {
    curandRngType_t type;
    bool on_host, stale;
    unsigned long long seed, offset;
    cudaStream_t stream;
    curandState *device_states;
    curandState states[__bgc_curand_sequences];

    // One jump from each sequence to the next is far less work than a curand_init for each.
    __host__ void start() {
        curandState state;
        curand_init(seed, 0, offset / __bgc_curand_sequences, &state);
        for (unsigned i = 0; i < __bgc_curand_sequences; i++, state.skip_sequences(1)) {
            states[i] = state;
            if (i < offset % __bgc_curand_sequences) states[i].next();
        }
        if (!on_host) cudaMemcpyAsync(device_states, states, sizeof states, cudaMemcpyHostToDevice, stream);
        stale = false;
    }
};
typedef curandGenerator_st *curandGenerator_t;

__host__ inline curandStatus_t __bgc_curand_no_generator() {
    return __BGC_FAIL(CURAND_STATUS_NOT_INITIALIZED, "the generator is null: `curandCreateGenerator` makes one");
}

template <class Draw> __host__ curandStatus_t __bgc_curand_draw(curandGenerator_t generator, size_t count, Draw draw) {
    if (!generator) return __bgc_curand_no_generator();
    if (generator->stale) generator->start();
    unsigned first = generator->offset % __bgc_curand_sequences;
    generator->offset += count;
    if (generator->on_host) {
        for (unsigned sequence = 0; sequence < __bgc_curand_sequences; sequence++)
            __bgc_curand_deal(generator->states, sequence, first, count, draw);
        return CURAND_STATUS_SUCCESS;
    }
    curand_generate<<<__bgc_curand_sequences / 64, 64, 0, generator->stream>>>(generator->device_states, first, count, draw);
    return __bgc_cuda_error() ? CURAND_STATUS_PREEXISTING_FAILURE : CURAND_STATUS_SUCCESS;
}

__host__ inline curandStatus_t curandCreateGeneratorHost(curandGenerator_t *generator, curandRngType_t type) {
    switch (type) {
    case CURAND_RNG_PSEUDO_DEFAULT: case CURAND_RNG_PSEUDO_XORWOW: break;
    case CURAND_RNG_PSEUDO_MRG32K3A: case CURAND_RNG_PSEUDO_MTGP32:
    case CURAND_RNG_PSEUDO_MT19937: case CURAND_RNG_PSEUDO_PHILOX4_32_10:
        __bgc_approximate_call("bgc uses cuRAND's default generator in place of this one: the distribution is the same, the numbers are not");
        break;
    default:
        if (type >= CURAND_RNG_QUASI_DEFAULT) __bgc_unsupported_call("bgc does not have cuRAND's quasirandom generators");
        return __BGC_FAIL(CURAND_STATUS_TYPE_ERROR, "%d is no `curandRngType_t`", type);
    }
    *generator = (curandGenerator_t)calloc(1, sizeof(curandGenerator_st));
    if (!*generator) return CURAND_STATUS_ALLOCATION_FAILED;
    (*generator)->type = type;
    (*generator)->on_host = (*generator)->stale = true;
    return CURAND_STATUS_SUCCESS;
}
__host__ inline curandStatus_t curandCreateGenerator(curandGenerator_t *generator, curandRngType_t type) {
    if (curandStatus_t status = curandCreateGeneratorHost(generator, type)) return status;
    (*generator)->on_host = false;
    bool failed = cudaMalloc(&(*generator)->device_states, sizeof(curandState) * __bgc_curand_sequences);
    return failed ? CURAND_STATUS_ALLOCATION_FAILED : CURAND_STATUS_SUCCESS;
}
__host__ inline curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
    if (!generator) return __bgc_curand_no_generator();
    cudaFree(generator->device_states);
    free(generator);
    return CURAND_STATUS_SUCCESS;
}

__host__ inline curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
    if (!generator) return __bgc_curand_no_generator();
    generator->stale |= seed != generator->seed;  // The same seed again changes nothing.
    generator->seed = seed;
    return CURAND_STATUS_SUCCESS;
}
__host__ inline curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
    if (!generator) return __bgc_curand_no_generator();
    if (generator->type == CURAND_RNG_PSEUDO_MTGP32 || generator->type == CURAND_RNG_PSEUDO_MT19937)
        return __BGC_FAIL(CURAND_STATUS_TYPE_ERROR, "a Mersenne Twister cannot skip to an offset");
    generator->offset = offset, generator->stale = true;
    return CURAND_STATUS_SUCCESS;
}
enum curandOrdering_t { CURAND_ORDERING_PSEUDO_BEST = 100, CURAND_ORDERING_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_LEGACY = 103 };
// For the default generator, these three orderings are one.
__host__ inline curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
    if (!generator) return __bgc_curand_no_generator();
    // cuRAND has two more, up to 104.
    if ((unsigned)ordering - CURAND_ORDERING_PSEUDO_BEST > 4)
        return __BGC_FAIL(CURAND_STATUS_OUT_OF_RANGE, "%d is no ordering of a pseudorandom generator", ordering);
    return CURAND_STATUS_SUCCESS;
}
__host__ inline curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
    return generator ? (generator->start(), CURAND_STATUS_SUCCESS) : __bgc_curand_no_generator();
}
__host__ inline curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
    if (!generator) return __bgc_curand_no_generator();
    generator->stream = stream;
    return CURAND_STATUS_SUCCESS;
}

template <class T> struct __bgc_draw_uniform {
    T *outputPtr;  // As in the manual, since findings call the argument by it.
    void operator()(curandState *state, size_t i) const { draw(state, outputPtr[i]); }
    static void draw(curandState *state, unsigned &number) { number = curand(state); }
    static void draw(curandState *state, float &number) { number = curand_uniform(state); }
    static void draw(curandState *state, double &number) { number = curand_uniform_double(state); }
};
template <class T, bool log_normal> struct __bgc_draw_normal_pair {
    T *outputPtr, mean, deviation;
    void operator()(curandState *state, size_t i) const {
        auto pair = draw(state, mean);
        outputPtr[2 * i] = scaled(pair.x), outputPtr[2 * i + 1] = scaled(pair.y);
    }
    static float2 draw(curandState *state, float) { return curand_normal2(state); }
    static double2 draw(curandState *state, double) { return curand_normal2_double(state); }
    T scaled(T normal) const {
        if constexpr (log_normal) return exp(mean + deviation * normal);
        else return mean + deviation * normal;
    }
};
template <bool log_normal, class T>
__host__ curandStatus_t __bgc_curand_normals(curandGenerator_t generator, T *out, size_t count, T mean, T deviation) {
    if (count % 2) return __BGC_FAIL(CURAND_STATUS_LENGTH_NOT_MULTIPLE, "normal numbers come in pairs, and the count, %zu, is odd", count);
    return __bgc_curand_draw(generator, count / 2, __bgc_draw_normal_pair<T, log_normal>{out, mean, deviation});
}

__host__ inline curandStatus_t curandGenerate(curandGenerator_t generator, unsigned *out, size_t count) {
    return __bgc_curand_draw(generator, count, __bgc_draw_uniform<unsigned>{out});
}
__host__ inline curandStatus_t curandGenerateUniform(curandGenerator_t generator, float *out, size_t count) {
    return __bgc_curand_draw(generator, count, __bgc_draw_uniform<float>{out});
}
__host__ inline curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double *out, size_t count) {
    return __bgc_curand_draw(generator, count, __bgc_draw_uniform<double>{out});
}
__host__ inline curandStatus_t curandGenerateNormal(curandGenerator_t generator, float *out, size_t count,
                                                    float mean, float deviation) {
    return __bgc_curand_normals<false>(generator, out, count, mean, deviation);
}
__host__ inline curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double *out, size_t count,
                                                          double mean, double deviation) {
    return __bgc_curand_normals<false>(generator, out, count, mean, deviation);
}
__host__ inline curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float *out, size_t count,
                                                       float mean, float deviation) {
    return __bgc_curand_normals<true>(generator, out, count, mean, deviation);
}
__host__ inline curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double *out, size_t count,
                                                             double mean, double deviation) {
    return __bgc_curand_normals<true>(generator, out, count, mean, deviation);
}
