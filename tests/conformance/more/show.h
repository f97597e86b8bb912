// Device arrays, and their contents printed, for the cases in this folder.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

template <class T, class F> T *filled(int n, F value) {
  T *host = (T *)malloc(n * sizeof(T)), *device;
  for (int i = 0; i < n; i++) host[i] = value(i);
  cudaMalloc(&device, n * sizeof(T));
  cudaMemcpy(device, host, n * sizeof(T), cudaMemcpyHostToDevice);
  free(host);
  return device;
}

template <class T> T *given(std::initializer_list<T> values) {
  return filled<T>(values.size(), [&](int i) { return values.begin()[i]; });
}

template <class T> T *zeros(size_t n) {
  T *device;
  cudaMalloc(&device, n * sizeof(T));
  cudaMemset(device, 0, n * sizeof(T));
  return device;
}

inline void print(long long n) { printf(" %lld", n); }
inline void print(unsigned long long n) { printf(" 0x%llx", n); }
inline void print(unsigned n) { printf(" 0x%x", n); }
inline void print(int n) { printf(" %d", n); }
inline void print(float x) { printf(" %.6g", x); }
inline void print(double x) { printf(" %.14g", x); }

template <class T> void show(const T *device, int rows, int columns) {
  T *host = (T *)malloc(rows * columns * sizeof(T));
  cudaError_t error = cudaMemcpy(host, device, rows * columns * sizeof(T), cudaMemcpyDeviceToHost);
  if (error) printf("%s\n", cudaGetErrorName(error));
  for (int row = 0; row < rows && !error; row++) {
    for (int column = 0; column < columns; column++) print(host[row * columns + column]);
    printf("\n");
  }
  free(host);
}

inline void show_hash(const void *device, size_t size) {
  unsigned char *host = (unsigned char *)malloc(size);
  cudaMemcpy(host, device, size, cudaMemcpyDeviceToHost);
  unsigned hash = 2166136261u;
  for (size_t i = 0; i < size; i++) hash = (hash ^ host[i]) * 16777619u;
  printf("hash 0x%08x\n", hash);
  free(host);
}
