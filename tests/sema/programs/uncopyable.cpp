#include <cstdio>
struct Pinned {
  Pinned() {}
  Pinned(const Pinned &) = delete;
};
struct Self : Pinned {
  Self *address = this;
};
Self made() { return Self(); }
int main() {
  Self result = made();
  printf("%d", result.address == &result);
}
