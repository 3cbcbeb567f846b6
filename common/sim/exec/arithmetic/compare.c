// Comparisons, tests and selections.
#include <float.h>
#include <math.h>

#include "common/sim/exec/arithmetic/operation.h"
#include "common/sim/exec/code/float_bits.h"

static int outcome(const Form *form, const Values *v) {
    if (form->source.kind == TYPE_FLOAT) {
        double a = real_source(form, v->a), b = real_source(form, v->b);
        return a < b ? IS_LESS : a == b ? IS_EQUAL : a > b ? IS_GREATER : IS_UNORDERED;
    }
    bool is_less = form->source.kind == TYPE_SIGNED ? (int64_t)v->a < (int64_t)v->b : v->a < v->b;
    return is_less ? IS_LESS : v->a == v->b ? IS_EQUAL : IS_GREATER;
}

static bool combine(Combine how, bool truth, bool other) {
    return how == COMBINE_AND   ? truth && other
           : how == COMBINE_OR  ? truth || other
           : how == COMBINE_XOR ? truth != other
                                : truth;
}

// The second result is for the opposite comparison.
static uint64_t set_predicate(const Form *form, Values *v) {
    bool truth = (form->comparison & outcome(form, v)) != 0;
    v->more[0] = combine(form->combine, !truth, v->c);
    return combine(form->combine, truth, v->c);
}

static uint64_t set_value(const Form *form, Values *v) {
    if (!set_predicate(form, v))
        return 0;
    return form->type.kind == TYPE_FLOAT ? real_to_bits(1, form->type.bits) : UINT64_MAX;
}

static uint64_t select_by_sign(const Form *form, Values *v) {
    return outcome(form, &(Values){.a = v->c}) & (IS_EQUAL | IS_GREATER) ? v->a : v->b;
}

static bool is_tiny(const Form *form, uint64_t bits) {
    double size = fabs(real_source(form, bits));
    return size > 0 && size < (form->source.bits == 64 ? DBL_MIN : FLT_MIN);
}

LANE_FUNCTION(select_value, v->c ? v->a : v->b)
LANE_FUNCTION(test_finite, isfinite(real_source(form, v->a)) != 0)
LANE_FUNCTION(test_infinite, isinf(real_source(form, v->a)) != 0)
LANE_FUNCTION(test_number, !isnan(real_source(form, v->a)))
LANE_FUNCTION(test_nan, !test_number(form, v))
LANE_FUNCTION(test_normal, test_finite(form, v) && !is_tiny(form, v->a))
LANE_FUNCTION(test_subnormal, is_tiny(form, v->a))

const Operation COMPARE_OPERATIONS[] = {
    {"setp", "p=tt", set_predicate, INTEGERS | REALS, UNIT_INTEGER, COMPARES | FLUSHES, 0},
    {"set", "t=ss", set_value, INTEGERS | REALS, UNIT_INTEGER, COMPARES | FLUSHES, 0},
    {"selp", "t=ttp", select_value, INTEGERS | REALS, UNIT_INTEGER, 0, 0},
    {"slct", "t=tts", select_by_sign, INTEGERS | REALS, UNIT_INTEGER, FLUSHES, 0},
    {"testp.finite", "p=t", test_finite, REALS, UNIT_INTEGER, 0, 0},
    {"testp.infinite", "p=t", test_infinite, REALS, UNIT_INTEGER, 0, 0},
    {"testp.number", "p=t", test_number, REALS, UNIT_INTEGER, 0, 0},
    {"testp.notanumber", "p=t", test_nan, REALS, UNIT_INTEGER, 0, 0},
    {"testp.normal", "p=t", test_normal, REALS, UNIT_INTEGER, 0, 0},
    {"testp.subnormal", "p=t", test_subnormal, REALS, UNIT_INTEGER, 0, 0},
    {0},
};
