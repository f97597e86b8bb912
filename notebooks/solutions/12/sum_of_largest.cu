#include <stdio.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

int sum_of_largest(thrust::device_vector<int> x, int k) {
    thrust::sort(x.begin(), x.end());
    return thrust::reduce(x.end() - k, x.end());
}

int main() {
    thrust::host_vector<int> x(1000);
    for (int i = 0; i < 1000; i++) x[i] = i * 337 % 1000;  // 0 to 999, shuffled.

    int three = sum_of_largest(x, 3), hundred = sum_of_largest(x, 100);
    printf("Got %d and %d, and wanted 2994 and 94950\n", three, hundred);
    return three == 2994 && hundred == 94950 ? 0 : 1;
}
