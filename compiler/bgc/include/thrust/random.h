// Thrust's default engine and its distributions, which also work in device code.
#pragma once
#include <bgc/std/engines.h>
#include <limits>

namespace thrust {
namespace random {
typedef std::__minimal_standard<unsigned, 16807> minstd_rand0;
typedef std::__minimal_standard<unsigned, 48271> minstd_rand;
typedef minstd_rand default_random_engine;

template <class Real = double> class uniform_real_distribution {
    Real low_, high_;

public:
    explicit uniform_real_distribution(Real low = 0, Real high = 1) : low_(low), high_(high) {}
    template <class Engine> Real operator()(Engine &engine) const {
        return (Real)(engine() - Engine::min()) / (1 + (Real)(Engine::max() - Engine::min())) * (high_ - low_) + low_;
    }
};

template <class T = int> class uniform_int_distribution {
    uniform_real_distribution<double> real_;

public:
    explicit uniform_int_distribution(T low = 0, T high = std::numeric_limits<T>::max()) : real_(low, high + 1.0) {}
    template <class Engine> T operator()(Engine &engine) const { return (T)real_(engine); }
};

// Inverts the distribution function. The upper half of the range mirrors the lower, for precision.
template <class Real = double> class normal_distribution {
    Real mean_, deviation_;

public:
    explicit normal_distribution(Real mean = 0, Real deviation = 1) : mean_(mean), deviation_(deviation) {}
    template <class Engine> Real operator()(Engine &engine) const {
        unsigned range = Engine::max() - Engine::min(), drawn = engine() - Engine::min();
        bool upper = drawn > range / 2;
        Real step = (Real)(1.0 / range), chance = (upper ? range - drawn : drawn) * step + step / 2;
        return mean_ + deviation_ * (Real)(upper ? M_SQRT2 : -M_SQRT2) * erfcinv(2 * chance);
    }
};
}
using namespace random;
}
