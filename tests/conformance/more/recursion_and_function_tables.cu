// Recursion works through pointers to locals and through a table of functions, and may be mutual.
#include "show.h"

struct Node { int value; Node *left, *right; };
typedef int (*Operation)(int, int);
__device__ int add(int a, int b) { return a + b; }
__device__ int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
__device__ int choose(int n, int k) { return k == 0 || k >= n ? 1 : choose(n - 1, k - 1) + choose(n - 1, k); }
__device__ Operation table[] = {add, gcd, choose};
__device__ bool odd(unsigned n);
__device__ bool even(unsigned n) { return n == 0 || odd(n - 1); }
__device__ bool odd(unsigned n) { return n != 0 && even(n - 1); }
__device__ int height(const Node *node) { return node ? 1 + max(height(node->left), height(node->right)) : 0; }
__device__ void insert(Node *&root, Node *node) {
  if (!root) root = node;
  else insert(node->value < root->value ? root->left : root->right, node);
}
__device__ void quicksort(int *a, int n) {
  if (n < 2) return;
  int pivot = a[n - 1], low = 0;
  for (int i = 0; i < n; i++)
    if (a[i] <= pivot) { int held = a[i]; a[i] = a[low]; a[low++] = held; }
  quicksort(a, low - 1);
  quicksort(a + low, n - low);
}

__global__ void run(Node *nodes, int *out, Operation chosen) {
  int t = threadIdx.x, local[7], *o = out + 5 * t;
  Node *root = nullptr;
  for (int i = 0; i < 7; i++) {
    local[i] = (i * i * 5 + t * i) % 11;
    nodes[7 * t + i] = {local[i]};
    insert(root, &nodes[7 * t + i]);
  }
  quicksort(local, 7);
  for (int value : local) o[0] = o[0] * 11 + value;
  o[1] = height(root);
  o[2] = table[t % 3](8 + t, 4);
  o[3] = even(t + 5);
  o[4] = chosen(12 * t, 18);
}

int main() {
  Operation chosen;
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  cudaMemcpyFromSymbol(&chosen, table, sizeof chosen, sizeof chosen);
  int *out = zeros<int>(30);
  run<<<1, 6>>>(zeros<Node>(42), out, chosen);
  show(out, 6, 5);
}
