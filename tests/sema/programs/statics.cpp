#include <cstdio>
#include <initializer_list>
#include <string>
struct Loud {
  int id;
  Loud(int id) : id(id) { printf("+%d ", id); }
  ~Loud() { printf("-%d ", id); id = 0; }
};
struct Holder { const Loud &held; int other; };
void first() { static Loud one(1); }
void second() { static Loud two(2); }
void never() { static Loud three(3); }
struct Last { ~Last() { static Loud late(4); } } last;

// A temporary that a static object refers to lives as long as it does.
const Loud &bound = Loud(5);
const int &number = 6;
const std::string &words = "long enough to be kept on the heap";
std::initializer_list<int> listed = {1, 2, 3};
Holder holder{Loud(7), Loud(8).id};
int sum() {
  static const int &base = 10;
  static auto more = {20, 30};
  return base + more.begin()[1];
}

int tries = 0;
int flaky() { if (!tries++) throw 0; return 5; }
int retried() { static int value = flaky(); return value; }
int counted() { thread_local int count = 0; return ++count; }
int shadowed = 40;
int sized[3] = {1, 2, 3};
extern int sized[];

template <class T> struct Sized { static int n; static const char *name; };
template <class T> int Sized<T>::n = sizeof(T);
template <class T> const char *Sized<T>::name = "any";
template <> int Sized<char>::n = 5;
template <> const char *Sized<int>::name = "int";

// A lambda and the function that it converts to have the same static variables.
void lambdas() {
  auto next = [] { static int count; return ++count; };
  int (*pointer)() = next;
  next(), pointer(), (+next)();
  auto add = [](auto step) { static decltype(step) total; return total += step; };
  int (*whole)(int) = add;
  double (*real)(double) = add;
  whole(1), add(2), real(0.5);
  auto pass = [](Loud given) { return Loud([&] { static int sum; return sum += given.id; }()); };
  Loud (*passing)(Loud) = pass;
  passing(20), pass(30), passing(40);
  auto fail = [](int &calls) -> void { thread_local int count; calls = ++count; throw 0; };
  int calls = 0;
  try { fail(calls); } catch (int) {}
  try { (+fail)(calls); } catch (int) { printf("%d %d %g %d\n", next(), add(4), add(1.0), calls); }
}

int main() {
  lambdas();
  second(), first(), second();
  printf("%d %d %s %d %d\n", bound.id, number, words.c_str(), listed.begin()[2], holder.held.id);
  sum();
  printf("%d\n", sum());
  try { retried(); } catch (int) { printf("%d\n", retried()); }
  counted();
  printf("%d\n", counted());
  int shadowed = 41;
  { extern int shadowed; printf("%d\n", shadowed); }
  { extern int sized[]; printf("%d\n", sized[2]); }
  printf("%d %d %s %s\n", Sized<char>::n, Sized<int>::n, Sized<char>::name, Sized<int>::name);
  { Holder local{Loud(11), Loud(12).id}; printf("[%d] ", local.held.id); }
  { const Holder &outer = Holder{Loud(13), 0}; printf("[%d] ", outer.held.id); }
  { std::initializer_list<Loud> both = {Loud(Loud(14).id + 1), 16}; printf("[listed] "); }
}
