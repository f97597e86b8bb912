#include <array>
#include <cstdio>
#include <map>
#include <string>
#include <vector>
// `T({a, b})` passes one argument, where `T{a, b}` passes two.
struct Tensor {
  std::vector<int> shape;
  Tensor(const std::vector<int> &shape, float = 0) : shape(shape) {}
};
struct Size { int width, height; };
struct Image {
  int area;
  explicit Image(Size size) : area(size.width * size.height) {}
};
struct Layer : Image {
  Tensor weights;
  Layer() : Image({2, 3}), weights({4, 5, 6}) {}
};
struct Point {
  int x, y;
  Point(int x, int y) : x(x), y(y) {}
  Point(const Point &other) : x(other.x), y(other.y) { puts("copied"); }
};
int main() {
  Tensor named({2, 3}), *made = new Tensor({1, 2, 3, 4});
  printf("%zu %zu %zu\n", named.shape.size(), made->shape.size(), Tensor({7}).shape.size());
  printf("%d %zu\n", Layer().area, Layer().weights.shape.size());
  std::vector<int> numbers({3, 1}), none({});
  std::vector<std::vector<int>> rows({{1, 2}});
  std::map<int, std::string> names({{1, "one"}, {2, "two"}});
  std::array<int, 2> both({8, 9});
  std::string letters({'a', 'b'});
  Point point({5, 6});
  printf("%zu %zu %zu %s ", numbers.size(), none.size(), rows[0].size(), names[2].c_str());
  printf("%d %s %d\n", both[1], letters.c_str(), point.y);
}
