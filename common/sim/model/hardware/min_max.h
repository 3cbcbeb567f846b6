// Unlike fmax and fmin, these compile to one instruction and need no maths library.
#pragma once

static inline double max_double(double a, double b) {
    return a > b ? a : b;
}

static inline double min_double(double a, double b) {
    return a < b ? a : b;
}
