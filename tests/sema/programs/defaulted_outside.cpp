#include <cstdio>
#include <memory>
#include <string>
struct Handle {
  struct Hidden;
  std::unique_ptr<Hidden> hidden;
  std::string name = "named";
  Handle();
  Handle(Handle &&);
  Handle &operator=(Handle &&);
  virtual ~Handle();
};
struct Handle::Hidden { ~Hidden() { puts("freed"); } };
Handle::Handle() = default;
Handle::Handle(Handle &&) = default;
Handle &Handle::operator=(Handle &&) = default;
Handle::~Handle() = default;

template <class T> struct Box { T held; Box(T held) : held(held) {} Box(const Box &); ~Box(); };
template <class T> Box<T>::Box(const Box &) = default;
template <class T> Box<T>::~Box() = default;

int main() {
  Handle first, third;
  first.hidden.reset(new Handle::Hidden);
  Handle second = std::move(first);
  third = std::move(second);
  Box<std::string> box("boxed"), copy = box;
  printf("%d %d %s %s\n", !first.hidden, !third.hidden, third.name.c_str(), copy.held.c_str());
}
