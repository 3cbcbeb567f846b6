// The maximum and minimum of doubles that are not NaN. Unlike fmax and fmin, each compiles to one
// instruction and needs no maths library.
#pragma once

static inline double max_double(double a, double b) {
    return a > b ? a : b;
}

static inline double min_double(double a, double b) {
    return a < b ? a : b;
}
