// thrust_more.out is what real Thrust (CUDA 13.0) printed for this on an H200.
#include <thrust/binary_search.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/gather.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/replace.h>
#include <thrust/scatter.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>
#include <thrust/version.h>
#include <thrust/zip_function.h>

#include <iostream>

using namespace thrust::placeholders;
typedef thrust::device_vector<int> Ints;

void show(Ints::iterator first, Ints::iterator last) {
    thrust::copy(first, last, std::ostream_iterator<int>(std::cout, " "));
    std::cout << '\n';
}

struct Square {
    int *out;
    __device__ void operator()(int i) const { out[i] = i * i; }
};
struct Area {
    __host__ __device__ int operator()(int width, int height) const { return width * height; }
};
struct Length {
    __host__ __device__ float operator()(thrust::complex<float> z) const { return thrust::abs(z * z); }
};

int main() {
    Ints odd = {1, 3, 3, 5, 7}, low = {1, 2, 3, 4, 4}, out(10), more(10);
    auto to = out.begin();
    show(to, thrust::transform(odd.begin(), odd.end(), low.begin(), to, 2 * _1 - _2 % 3));
    show(to, thrust::copy_if(odd.begin(), odd.end(), to, _1 > 1 && !(_1 == 5)));
    thrust::for_each(to, to + 3, _1 += 10);
    show(to, to + 3);

    // Iterators that reach no memory choose the device.
    thrust::counting_iterator<int> zero(0);
    thrust::for_each(zero, zero + 6, Square{thrust::raw_pointer_cast(out.data())});
    show(to, to + 6);
    std::cout << thrust::transform_reduce(zero, zero + 100, _1 * _1, 0, thrust::plus<int>()) << '\n';

    show(to, thrust::set_union(odd.begin(), odd.end(), low.begin(), low.end(), to));
    show(to, thrust::set_intersection(odd.begin(), odd.end(), low.begin(), low.end(), to));
    show(to, thrust::set_difference(odd.begin(), odd.end(), low.begin(), low.end(), to));
    show(to, thrust::set_symmetric_difference(odd.begin(), odd.end(), low.begin(), low.end(), to));
    show(to, thrust::merge_by_key(odd.begin(), odd.end(), low.begin(), low.end(), zero, zero + 10, more.begin(), to).second);
    show(to, thrust::unique_by_key_copy(odd.begin(), odd.end(), zero, more.begin(), to).second);
    show(to, thrust::partition_copy(odd.begin(), odd.end(), more.begin(), to, _1 < 4).second);
    show(to, thrust::remove_copy(odd.begin(), odd.end(), to, 3));
    show(to, thrust::replace_copy(odd.begin(), odd.end(), to, 3, 0));
    show(to, thrust::binary_search(odd.begin(), odd.end(), low.begin(), low.end(), to));
    std::cout << thrust::unique_count(odd.begin(), odd.end()) << thrust::equal_range(odd.begin(), odd.end(), 3).second - odd.begin()
              << thrust::is_partitioned(odd.begin(), odd.end(), _1 < 4) << *thrust::find_if_not(odd.begin(), odd.end(), _1 < 4) << '\n';

    thrust::fill(out.begin(), out.end(), -1);
    thrust::scatter_if(zero, zero + 5, odd.begin(), low.begin(), to, _1 != 3);
    thrust::gather_if(low.begin(), low.end(), zero, odd.begin(), more.begin());
    show(to, out.end()), show(more.begin() + 1, more.begin() + 5);
    thrust::copy(odd.begin(), odd.end(), thrust::make_transform_output_iterator(to, -_1));
    show(to, to + 5);
    auto pairs = thrust::make_zip_iterator(odd.begin(), low.begin());
    show(to, thrust::transform(pairs, pairs + 5, to, thrust::make_zip_function(Area())));
    odd.insert(odd.begin() + 1, 2, 9), odd.insert(odd.begin(), 8), odd[0] %= 5;
    show(odd.begin(), odd.end());
    std::cout << (thrust::host_vector<int>(odd) == odd) << THRUST_VERSION << '\n';

    thrust::device_vector<thrust::complex<float>> points(4, thrust::complex<float>(3, 4));
    std::cout << thrust::transform_reduce(points.begin(), points.end(), Length(), 0.0f, thrust::plus<float>()) << '\n';
}
