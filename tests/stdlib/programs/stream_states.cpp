#include <ctime>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <sstream>
using namespace std;

template <class... T> void show(const T &...values) { ((cout << values << '|'), ...), cout << '\n'; }

void without_a_target() {
    streambuf *console = cout.rdbuf(nullptr);
    cout << "hidden" << 1 << endl;
    cout.clear();
    bool bad = cout.bad();
    cout.rdbuf(console);
    ostream nowhere(nullptr);
    show(bad, (nowhere << 2.5 << flush).bad());

    ofstream unopened, closed("closed.txt");
    closed.close();
    ifstream unread, missing("missing.txt");
    show((unopened << "x").bad(), (closed << 1).bad(), unread.tellg());
    show(fstream("closed.txt", ios::binary).is_open(), ifstream("closed.txt", ios::trunc).is_open());

    ostringstream written("text"), from_missing, from_written;
    stringstream input(ios::in);
    show((from_missing << missing.rdbuf()).fail(), (from_written << written.rdbuf()).fail(), (input << 'x').bad());
    from_missing << setw(3) << 1;
    from_missing.clear();
    from_missing << 2;
    show(from_missing.str());
}

void stepping_back(istream &in, int skipped) {
    string block(skipped, ' '), word;
    in.read(block.data(), skipped).unget();
    char again = in.get();
    in.get(), in.peek(), in.unget(), in.unget();
    in >> setw(4) >> word;
    show(again, word, in.rdstate());
}

void counting() {
    istringstream in("ab cd\nef\n7 truest fals");
    char text[8], c;
    string line;
    in.get(text, sizeof text, ' ');
    show(text, in.gcount());
    in >> c >> ws, in.tellg(), getline(in, line);
    show(c, line, in.gcount());
    in.getline(text, sizeof text);
    show(text, in.gcount());
    in >> setw(1) >> text;
    show(text, in.rdstate());
    in.clear();
    bool first, second = true;
    in >> c >> boolalpha >> first >> line >> second;
    show(first, line, second, in.rdstate());

    stringstream both("12");
    both >> line, both.seekp(0);
    show(both.rdstate());
    both >> ws;
    show(both.rdstate());
    istringstream fixed("ab");
    fixed.get();
    show(fixed.putback('x').bad(), fixed.str());
}

int main() {
    without_a_target();
    string letters;
    for (int i = 0; i < 9000; i++) letters += 'a' + i % 26;
    ofstream("letters.txt") << letters;
    for (int skipped : {2, 4095, 4096, 4097, 8192}) {
        istringstream memory(letters);
        ifstream file("letters.txt");
        stepping_back(memory, skipped), stepping_back(file, skipped);
    }
    char start[3];
    cin.read(start, 3).unget();
    show(cin.get());
    counting();

    ifstream file("letters.txt", ios::ate);
    ifstream::pos_type size = file.tellg();
    file.seekg(-4, ios::end);
    istreambuf_iterator<char> it(file.rdbuf());
    char first = *it++, second = *it, same = file.get();
    show(size, first, second, same, string(it, {}));

    tm date = {0, 0, 0, 1, 0, 100};
    const signed char text[] = "text";
    cout << setw(6) << put_time(&date, "%Y") << 1 << text << internal << hexfloat << setw(12) << 1.5 << '\n';
}
