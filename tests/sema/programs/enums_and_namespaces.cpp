#include <stdio.h>

enum Byte : unsigned char { LETTER = 65 };
enum { ONE = 1u, WRAPPED = ONE - 2 > 0 };
int which(int) { return 1; }
int which(unsigned char) { return 2; }

namespace used {
int pick(int) { return 1; }
}
namespace user {
using namespace used;
int pick(double) { return 2; }
}

int main() { printf("%d %d %d\n", which(LETTER), WRAPPED, user::pick(1)); }
