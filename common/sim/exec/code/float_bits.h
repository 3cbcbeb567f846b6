// Converts between halves, floats and doubles and their bits. A double can hold any of these values
// exactly, so the one-lane functions compute in doubles.
#pragma once

#include <stdint.h>
#include <string.h>

#include "common/sim/exec/code/op.h"

#define FLOAT_NAN UINT32_C(0x7fffffff)

static inline float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// On a GPU, 32-bit arithmetic always produces the same NaN value.
static inline uint32_t float_result(float value) {
    return value != value ? FLOAT_NAN : float_bits(value);
}

// 64-bit arithmetic returns the NaN of an operand, made quiet. We choose the operand as a GPU does,
// because CPUs differ in this.
static inline uint64_t double_result(double value, double a, double b, double c) {
    uint64_t nan = b != b   ? double_bits(b)
                   : c != c ? double_bits(c)
                   : a != a ? double_bits(a)
                            : UINT64_C(0xfff8) << 48;
    return value != value ? nan | UINT64_C(1) << 51 : double_bits(value);
}

static inline int fraction_bits(int width) {
    return width == 32 ? 23 : width == 64 ? 52 : 10;
}

double fp_from_bits(uint64_t bits, int width);
// Rounds in the direction that fesetround last set.
uint64_t fp_to_bits(double value, int width);

// The same for an instruction's sources and its result, with .ftz and .sat applied.
double fp_source(const OpForm *form, uint64_t bits);
uint64_t fp_result(const OpForm *form, double value);
