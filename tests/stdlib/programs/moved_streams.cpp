#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>
using namespace std;

struct Log {
  ostringstream text;
};
ifstream reading(bool first) {
  ifstream a("a.txt"), b("b.txt");
  if (first) return a;
  return b;
}
int main() {
  vector<ofstream> files;
  files.emplace_back("a.txt") << hex, files.push_back(ofstream("b.txt"));
  files[0] << 255, files[1] << 255;
  files.clear();
  string word;
  ifstream in = reading(true);
  in >> word, cout << word << in.eof();
  in = reading(false);
  in >> word, cout << word;

  Log log;
  log.text << "kept";
  Log moved = move(log);
  moved.text << '!', cout << moved.text.str() << log.text.str().size();
  stringstream reused("old");
  reused = stringstream(), reused << 1, cout << reused.str();
}
