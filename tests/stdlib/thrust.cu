// thrust.out is what real Thrust (CUDA 13.0) prints for this, with THRUST_DEVICE_SYSTEM_CPP.
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/gather.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/remove.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

#include <iostream>
#include <iterator>

typedef thrust::device_vector<int> Ints;

void show(const char *name, const Ints &items) {
    thrust::host_vector<int> host = items;
    unsigned digest = 0;
    for (int item : host) digest = digest * 31 + item;
    std::cout << name << ' ' << host.size() << ' ' << digest << '\n';
}

struct Odd {
    __device__ bool operator()(int value) const { return value & 1; }
};
struct Tens {
    __host__ __device__ int operator()(int value) const { return value / 10; }
};
struct Saxpy {
    int a;
    template <class Tuple> __device__ void operator()(Tuple t) { thrust::get<1>(t) += a * thrust::get<0>(t); }
};
struct Draw {
    __host__ __device__ int operator()(int index) const {
        thrust::default_random_engine engine;
        engine.discard(index);
        return thrust::uniform_int_distribution<int>(0, 999)(engine);
    }
};

int main() {
    const int n = 1100;
    thrust::host_vector<int> host(n);
    thrust::counting_iterator<int> zero(0);
    thrust::transform(zero, zero + n, host.begin(), Draw());
    Ints start = host, a(n), b(n, 2);
    start[3] = 5, start[4] += start[3], start.push_back(7), start.pop_back();
    thrust::copy(start.begin(), start.begin() + 6, std::ostream_iterator<int>(std::cout, " "));
    std::cout << start[4] << ' ' << thrust::reduce(host.begin(), host.end()) << '\n';

    thrust::sequence(a.begin(), a.end(), 5, 3), show("sequence", a);
    thrust::transform(a.begin(), a.end(), b.begin(), b.begin(), thrust::multiplies<int>()), show("transform", b);
    auto pairs = thrust::make_zip_iterator(thrust::make_tuple(start.begin(), b.begin()));
    thrust::for_each(pairs, pairs + n, Saxpy{3}), show("zip", b);
    thrust::gather(start.begin(), start.end(), b.begin(), a.begin()), show("gather", a);

    int *raw = thrust::raw_pointer_cast(start.data());
    std::cout << thrust::reduce(thrust::device, raw, raw + n, 10) << ' ' << thrust::count_if(start.begin(), start.end(), Odd()) << ' '
              << thrust::transform_reduce(start.begin(), start.end(), Tens(), 0, thrust::maximum<int>()) << ' '
              << thrust::inner_product(start.begin(), start.end(), start.begin(), 0) << ' '
              << thrust::max_element(start.begin(), start.end()) - start.begin() << ' '
              << thrust::find(start.begin(), start.end(), 5) - start.begin() << '\n';

    thrust::inclusive_scan(start.begin(), start.end(), a.begin()), show("inclusive", a);
    thrust::adjacent_difference(a.begin(), a.end(), a.begin()), show("difference", a);
    thrust::exclusive_scan(a.begin(), a.end(), a.begin(), 4), show("exclusive", a);
    a.erase(thrust::copy_if(start.begin(), start.end(), a.begin(), Odd()), a.end()), show("copy_if", a);
    a = start, a.resize(thrust::remove_if(a.begin(), a.end(), Odd()) - a.begin()), show("remove_if", a);
    a = start, thrust::stable_partition(a.begin(), a.end(), Odd()), show("partition", a);

    a = start, thrust::sequence(b.begin(), b.end());
    thrust::stable_sort_by_key(a.begin(), a.end(), b.begin()), show("keys", a), show("values", b);
    auto tens = thrust::make_transform_iterator(a.begin(), Tens());
    Ints sums(n), merged(2 * n);
    thrust::inclusive_scan_by_key(tens, tens + n, b.begin(), sums.begin()), show("scan_by_key", sums);
    auto ends = thrust::reduce_by_key(tens, tens + n, thrust::constant_iterator<int>(1), thrust::make_discard_iterator(), sums.begin());
    sums.erase(ends.second, sums.end()), show("reduce_by_key", sums);
    thrust::upper_bound(a.begin(), a.end(), zero, zero + n, b.begin()), show("upper_bound", b);
    thrust::merge(a.begin(), a.end(), b.begin(), b.end(), merged.begin()), show("merge", merged);
    a.erase(thrust::unique(a.begin(), a.end()), a.end()), show("unique", a);
    thrust::sort(host.begin(), host.end(), thrust::greater<int>()), show("host sort", host);
    std::cout << thrust::binary_search(a.begin(), a.end(), 5) << thrust::is_sorted(start.begin(), start.end()) << '\n';
}
