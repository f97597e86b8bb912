#include <cstdio>
void copy(int *to, const int *from, int count) {
  int n = (count + 3) / 4;
  switch (count % 4) {
    case 0: do { *to++ = *from++;
    case 3: *to++ = *from++;
    case 2: *to++ = *from++;
    case 1: *to++ = *from++; } while (--n > 0);
  }
}
int collatz(int n) { int steps = 0; again: if (n == 1) goto done; n = n % 2 ? 3 * n + 1 : n / 2; steps++; goto again; done: return steps; }
int into(int n) { int r = 0; if (n > 2) goto inside; for (n = 0; n < 5; n++) { r += 100; if (n & 1) { inside: r++; } else r += 10; } return r; }
int shared(int n) { switch (n) { case 0: int v; v = 4; return v; case 1: v = 5; return v; default: break; case 7: for (;;) { if (n++ > 9) break; continue; } } return n; }
int order(int n) { printf("%d ", n); return n; }
int sum(int a, int b, int c) { return a + b + c; }
constexpr int table(int n) { int t[5] = {}; for (int i = 1; i < 5; i++) t[i] = t[i - 1] + i; return t[n]; }
int main() {
  int from[7] = {1, 2, 3, 4, 5, 6, 7}, to[7] = {}; copy(to, from, 6);
  printf("%d %d %d %d %d\n", to[5], to[6], collatz(27), into(0), into(3));
  printf("%d %d %d %d\n", shared(0), shared(1), shared(2), shared(7));
  sum(order(1), order(2), order(3)); int list[] = {order(4), order(5)}; to[order(0)] = order(6); puts("");
  int i = 0; to[i] = i = 2; (i > 1 ? to[i++] : to[--i]) = 9; printf("%d %d %d\n", to[2], i, list[1]);
  int rows = i, columns = i + 1; int grid[rows][columns];
  for (int r = 0; r < rows; r++) for (int c = 0; c < columns; c++) grid[r][c] = r * 10 + c;
  printf("%d %zu %zu\n", grid[2][3], sizeof grid, sizeof grid[0]);
  int (*ops[])(int) = {collatz, [](int v) { return -v; }}; char sized[table(4)];
  printf("%d %d %zu %d\n", ops[0](6), (*ops[1])(6), sizeof sized, ({ int t = i; t * t; }));
  unsigned u = 1; int *p = from + 3; printf("%d %td %d %d\n", *(p - u), p - from, 2[from], -7 / 2 + -7 % 2 + (-1 < u));
}
