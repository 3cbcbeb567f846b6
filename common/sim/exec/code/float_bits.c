#include "common/sim/exec/code/float_bits.h"

#include <math.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7fff, HALF_ONE = 1 << 10 };

static double half_of(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits % HALF_ONE;
    double size = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                  : exponent == 0 ? ldexp(fraction, -24)
                                  : ldexp(HALF_ONE + fraction, exponent - 25);
    return bits & HALF_SIGN ? -size : size;
}

static uint16_t half_bits(double value) {
    uint16_t sign = signbit(value) ? HALF_SIGN : 0;
    if (isnan(value))
        return HALF_NAN;
    if (isinf(value))
        return sign | HALF_INFINITY;
    // 65535 rounds in the same way as any larger number: to infinity, or to the largest half.
    value = fmax(fmin(value, 65535), -65535);
    int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    int steps = fabs(nearbyint(value * ldexp(1, 10 - exponent)));
    // The leading 1 bit of `steps` adds one to the exponent field, and so does a carry from
    // rounding.
    return sign | ((exponent + 14) * HALF_ONE + steps);
}

double fp_from_bits(uint64_t bits, int width) {
    return width == 32 ? float_of(bits) : width == 64 ? double_of(bits) : half_of(bits);
}

uint64_t fp_to_bits(double value, int width) {
    return width == 32 ? float_result(value) : width == 64 ? double_bits(value) : half_bits(value);
}

static uint64_t flush(uint64_t bits, int width) {
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (bits & (sign - 1)) >> fraction_bits(width) == 0 ? bits & sign : bits;
}

// In a conversion between two floating-point sizes, .ftz applies only to the 32-bit value.
static bool flushes(const OpForm *form, int width) {
    bool converts = form->type.kind == TYPE_FLOAT && form->source.kind == TYPE_FLOAT &&
                    form->type.bits != form->source.bits && form->comparison == 0;
    return form->flushes && (width == 32 || !converts);
}

double fp_source(const OpForm *form, uint64_t bits) {
    int width = form->source.bits;
    return fp_from_bits(flushes(form, width) ? flush(bits, width) : bits, width);
}

uint64_t fp_result(const OpForm *form, double value) {
    int width = form->type.bits;
    if (form->saturates)
        value = value > 1 ? 1 : value > 0 ? value : 0;
    uint64_t bits = fp_to_bits(value, width);
    return flushes(form, width) ? flush(bits, width) : bits;
}
