// Numerals near the middle of two floats, and at the ends of their range.
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string>

const char *numerals[] = {
    "1.000000059604644775390625", "1.0000000596046447753906251", "-1.0000000596046447753906251",
    "1.0000001788139343261718749", "1.0000000596046449", "1.0000000596046446", "16777217.0000000001",
    "7.038531e-26", "0x1.00000100000000001p0", "-0x.80000080000000001p1",
    "340282356779733661637539395458142568447", "340282356779733661637539395458142568448",
    "1e39", "1e-40", "0x1p-140", "7.0064923216240854e-46", "1e-50", "1e-400", "-0e5", "0x0p9", "inf"};

int main() {
  for (const char *text : numerals) {
    errno = 0;
    float parsed = strtof(text, nullptr), scanned = 0, streamed = 0;
    printf("%a %d ", parsed, errno == ERANGE);
    sscanf(text, "%f", &scanned);
    std::istringstream(text) >> streamed;
    printf("%a %a ", scanned, streamed);
    try {
      printf("%a ", std::stod(text));
      printf("%a\n", std::stof(text));
    } catch (const std::out_of_range &error) {
      puts(error.what());
    }
  }
}
