// Reads a printf format that a shader only gets as it runs. It must agree with bgc/printf.py.
#pragma once

struct __bgc_format_reader {
    const char *text;
    unsigned at, unnamed;

    bool skip(char wanted) { return text[at] == wanted && ++at; }

    // Whether it passed one of the letters.
    bool skip_any(const char *letters) {
        for (unsigned i = 0; letters[i]; i++)
            if (skip(letters[i])) return true;
        return false;
    }

    unsigned number() {
        unsigned value = 0;
        for (; unsigned(text[at] - '0') < 10; at++) value = __bgc_min(10 * value + (text[at] - '0'), 1u << 20);
        return value;
    }

    // The `n` of an `n$`, or else -1.
    int position() {
        unsigned start = at, value = number();
        if (at - start - 1 < 4 && skip('$')) return value;
        return at = start, -1;
    }

    unsigned argument(int position) { return position < 0 ? unnamed++ : position - 1; }
};

// The most bytes that `%s` prints of argument `wanted`, which is 0 if it is no string.
// `numbers` has each of the `count` arguments as a precision.
inline unsigned __bgc_most_printed(const char *format, const unsigned *numbers, unsigned count, unsigned wanted) {
    __bgc_format_reader reader{format, 0, 0};
    unsigned most = 0;
    while (format && format[reader.at]) {
        if (format[reader.at++] != '%') continue;
        unsigned start = reader.at, unnamed = reader.unnamed, precision = ~0u;
        int position = reader.position();
        while (reader.skip_any("-+ #0'")) {}
        if (reader.skip('*')) reader.argument(reader.position());
        else reader.number();
        if (reader.skip('.')) {
            if (reader.skip('*')) {
                unsigned given = reader.argument(reader.position());
                precision = given < count ? numbers[given] : 0;
            } else {
                precision = reader.number();
            }
        }
        if (reader.skip('h')) reader.skip('h');
        else if (reader.skip('l')) reader.skip('l');
        else reader.skip_any("Lqjzt");
        bool is_string = format[reader.at] == 's';
        if (reader.skip_any("diouxXcspnfFeEgGaA")) {
            if (reader.argument(position) == wanted && is_string) most = __bgc_max(most, precision);
        } else {
            reader.unnamed = unnamed;
            if (!reader.skip('%')) reader.at = start;
        }
    }
    return most;
}
