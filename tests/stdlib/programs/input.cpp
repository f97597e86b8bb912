#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <vector>

void show(const std::istream &in) { std::cout << " [" << in.eof() << in.fail() << "]\n"; }

template <class T> void read(const char *text) {
    std::istringstream in(text);
    T value = 7;
    in >> value;
    std::cout << text << " -> " << value;
    show(in);
}

int main() {
    for (const char *text : {"12", " -5 x", "", "x", "+", "99999999999", "-2147483648", "3.9"}) read<int>(text);
    for (const char *text : {"1.5e3,", ".5", "-.", "1e", "1e99", "2."}) read<float>(text);
    read<unsigned>("-1"), read<bool>("1"), read<bool>("2"), read<char>("  ab");

    int count;
    std::string word, line;
    std::cin >> count >> word;
    std::cin.ignore(100, '\n');
    while (std::getline(std::cin, line)) std::cout << count << word << '<' << line << '>';
    show(std::cin);

    std::stringstream both;
    both << "a,b,,c " << std::hex << 255;
    for (std::string field; getline(both, field, ',');) std::cout << field << '|';
    both.clear(), both.str("ff 10");
    both >> count;
    std::cout << count << ' ' << both.tellg() << (char)both.get() << (char)both.peek() << both.str();
    show(both);

    std::ofstream out("numbers.txt");
    out << 1 << ' ' << 2.5 << "\n3\n";
    out.close();
    std::ofstream("numbers.txt", std::ios::app) << 4;
    std::ifstream in("numbers.txt");
    std::vector<double> numbers((std::istream_iterator<double>(in)), std::istream_iterator<double>());
    std::copy(numbers.begin(), numbers.end(), std::ostream_iterator<double>(std::cout, ";"));
    show(in);

    std::fstream binary("numbers.txt", std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
    binary.write((const char *)numbers.data(), 32);
    std::cout << binary.tellp();
    binary.seekg(-8, std::ios::end);
    binary.read((char *)numbers.data(), 16);
    std::cout << ' ' << numbers[0] << ' ' << binary.gcount();
    show(binary);

    std::ifstream missing("no/such/file");
    std::cout << !missing << missing.is_open() << std::remove("numbers.txt") << '\n';
}
