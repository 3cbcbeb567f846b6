// cvt. The caller has set the direction of rounding, which C's own conversions follow.
#include <math.h>

#include "common/sim/exec/arithmetic/operation.h"
#include "common/sim/exec/code/float_bits.h"

static uint64_t largest(PtxType type) {
    return UINT64_MAX >> (64 - type.bits) >> (type.kind == TYPE_SIGNED);
}

static int64_t smallest(PtxType type) {
    return type.kind == TYPE_SIGNED ? (int64_t)~largest(type) : 0;
}

static uint64_t from_integer(const OpForm *form, LaneValues *v) {
    bool is_negative = form->source.kind == TYPE_SIGNED && (int64_t)v->a < 0;
    // Going through a double would round a 64-bit number twice.
    if (form->type.kind == TYPE_FLOAT && form->type.bits == 32)
        return fp_result(form, is_negative ? (float)(int64_t)v->a : (float)v->a);
    if (form->type.kind == TYPE_FLOAT)
        return v->a == 0 ? 0 : fp_result(form, is_negative ? (double)(int64_t)v->a : (double)v->a);
    if (!form->saturates)
        return v->a;
    if (is_negative)
        return (int64_t)v->a < smallest(form->type) ? (uint64_t)smallest(form->type) : v->a;
    return v->a > largest(form->type) ? largest(form->type) : v->a;
}

// In C an out-of-range conversion is undefined. A GPU gives the nearest number that fits.
static uint64_t float_to_integer(const OpForm *form, double value) {
    PtxType type = form->type;
    if (isnan(value))
        return type.bits == 64 || form->source.bits == 64 ? UINT64_C(1) << (type.bits - 1) : 0;
    if (value >= ldexp(1, type.bits - (type.kind == TYPE_SIGNED)))
        return largest(type);
    if (value <= (double)smallest(type))
        return smallest(type);
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

// A NaN that is converted to or from a double keeps its sign and its top bits, and becomes quiet.
static uint64_t resized_nan(const OpForm *form, uint64_t nan) {
    int from = form->source.bits, to = form->type.bits;
    // With .ftz the float passes through float arithmetic, which produces only one NaN value.
    if (from == 32 && form->flushes)
        nan = FLOAT_NAN;
    uint64_t sign = nan >> (from - 1) & 1;
    uint64_t digits = nan << (64 - fraction_bits(from)) >> (64 - fraction_bits(to));
    uint64_t exponent_and_quiet =
        (UINT64_C(1) << (to - 1)) - (UINT64_C(1) << (fraction_bits(to) - 1));
    return sign << (to - 1) | exponent_and_quiet | digits;
}

static uint64_t from_float(const OpForm *form, LaneValues *v) {
    double value = fp_source(form, v->a);
    if (form->to_integer)
        value = nearbyint(value);
    if (form->type.kind != TYPE_FLOAT)
        return float_to_integer(form, value);
    bool has_one_double = (form->source.bits == 64) != (form->type.bits == 64);
    if (isnan(value) && has_one_double && !form->saturates)
        return resized_nan(form, v->a);
    return fp_result(form, value);
}

const ArithmeticOperation CONVERT_OPERATIONS[] = {
    {"cvt", "t=s", from_integer, INTEGERS, UNIT_SPECIAL, ROUNDS | FLUSHES | SATURATES, 0},
    {"cvt", "t=s", from_float, 1 << TYPE_FLOAT, UNIT_SPECIAL, ROUNDS | FLUSHES | SATURATES, 0},
    {0},
};
