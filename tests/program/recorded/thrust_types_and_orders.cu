// The types that sums are kept in, and the orders that Thrust's manual leaves open.
#include <cmath>
#include <cstdio>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

struct IsOdd {
    __host__ __device__ bool operator()(float x) const { return (int)x % 2; }
};

void show(const thrust::host_vector<float> &items, size_t step = 1) {
    for (size_t i = 0; i < items.size(); i += step) printf(" %g", items[i]);
    printf("\n");
}

template <class Floats, class Ints> void run() {
    Floats halves(5, 1.5f);
    Ints keys(5), sums(5);
    thrust::reduce_by_key(halves.begin(), halves.end(), halves.begin(), keys.begin(), sums.begin());
    printf("%d %d\n", thrust::reduce(halves.begin(), halves.end(), 0, thrust::plus<float>()), (int)sums[0]);

    thrust::host_vector<float> counted(9001);
    for (int i = 0; i < 9001; i++) counted[i] = i;
    Floats items = counted;
    printf("%d", (int)(thrust::partition(items.begin(), items.end(), IsOdd()) - items.begin()));
    show(items, 750);

    const float unruly[] = {3, NAN, 0.0f, -0.0f, -1, 2};
    items.assign(unruly, unruly + 6);
    thrust::sort(items.begin(), items.end());
    show(items);
    items.assign(unruly, unruly + 6);
    thrust::sort(items.begin(), items.end(), thrust::greater<float>());
    show(items);
}

int main() {
    run<thrust::device_vector<float>, thrust::device_vector<int>>();
    run<thrust::host_vector<float>, thrust::host_vector<int>>();
}
