// Unlike fmax and fmin, these compile to one instruction and need no maths library.
#pragma once

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline double smaller(double a, double b) {
    return a < b ? a : b;
}
