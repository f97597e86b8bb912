// An instance is compiled late, and only then are its static variables met.
template <class T> struct Width { static constexpr int count = sizeof(T); };

template <class T> struct Fill {
    __device__ int operator()() const {
        static constexpr int count = Width<T>::count;
        static const int unused[2] = {1, 2};
        return count;
    }
};

template <int N> __device__ int tally() {
    static int calls = N, never_used = 1;
    return calls++;
}

template <class T> __device__ int inner() {
    static const T factor = 3;
    return factor;
}

template <class T> __device__ int through_a_table() {
    static int (*chosen)() = inner<T>;
    static int (*never_called)() = inner<long>;
    return chosen();
}

__global__ void test() {
    auto generic = [](auto x) {
        static const int bias = 10;
        return x + bias;
    };
    tally<5>();
    printf("%d %d ", Fill<short>()(), Fill<double>()());
    printf("%d %d %d %d\n", tally<5>(), tally<7>(), through_a_table<char>(), generic(1));
}
