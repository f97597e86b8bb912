// Valid forms that textbooks use.
#include <cstdio>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

__device__ constexpr float weights[3] = {0.25f, 0.5f, 2.0f};
constexpr float last_weight = weights[2];

template <class T> struct Pinned {
    typedef T value_type;
    Pinned() {}
    template <class U> Pinned(const Pinned<U> &) {}
    bool operator==(const Pinned &) const { return true; }
    bool operator!=(const Pinned &) const { return false; }
    T *allocate(size_t count) const {
        void *memory;
        cudaMallocHost(&memory, count * sizeof(T));
        return (T *)memory;
    }
    void deallocate(T *memory, size_t) const { cudaFreeHost(memory); }
};

__global__ void weigh(float *x) { x[threadIdx.x] *= weights[threadIdx.x] + last_weight; }

int main() {
    thrust::host_vector<float, Pinned<float>> pinned(3, 4.0f);
    thrust::device_vector<float> resident = pinned;
    weigh<<<1, 3>>>(resident.data().get());
    pinned = resident;
    cudaPointerAttributes where;
    cudaPointerGetAttributes(&where, pinned.data());
    thrust::host_vector<float> plain = pinned;
    printf("%g %g %g %d\n", plain[0], plain[1], plain[2], where.type);
}
