// Variable arguments lie in consecutive 8-byte slots.
#pragma once

typedef __bgc_arguments va_list;

template <class T> struct __bgc_slot {
    static T read(va_list slot) { return *(const T *)slot; }
};

#define va_start(list, last) ((void)((list) = (va_list)__bgc_va_list()))
#define va_arg(list, type) (__bgc_slot<type>::read((list)++))
#define va_copy(to, from) ((void)((to) = (from)))
#define va_end(list) ((void)0)
