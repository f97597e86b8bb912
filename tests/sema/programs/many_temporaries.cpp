// An exception at each point of expressions whose calls share one way out.
#include <cstdio>
int failing;
struct Loud {
  int id;
  Loud(int id) : id(id) {
    if (id == failing) throw id;
  }
  ~Loud() { printf("-%d ", id); }
  Loud next() const { return id + 1; }
};
struct Holder {
  int value;
  const Loud &held;
};
#define FIVE .next().next().next().next().next()

int returned() {
  Loud local(1);
  return Loud(2) FIVE FIVE.id;
}
int declared() {
  Loud kept = Loud(1) FIVE FIVE;
  const Loud &extended = Loud(12) FIVE FIVE;
  return kept.id + extended.id;
}
int held() {
  Holder holder{Loud(1) FIVE FIVE.id, Loud(12)};
  return holder.value;
}
int branches() {
  int total = 0;
  while (Loud(1).id && (total ? Loud(2) FIVE FIVE.id : Loud(13) FIVE FIVE.id) > 12) total++;
  return total;
}
int thrown() { throw Loud(1) FIVE FIVE.id; }
int inner_locals() {
  return Loud(({
           Loud inside(1);
           Loud(2) FIVE FIVE.id + 1;
         })) FIVE FIVE.id;
}

int main() {
  int (*all[])() = {returned, declared, held, branches, thrown, inner_locals};
  for (auto each : all)
    for (failing = 0; failing < 24; failing++) try {
        Loud outer(100);
        printf("gave %d\n", each());
      } catch (int id) {
        printf("caught %d\n", id);
      }
}
