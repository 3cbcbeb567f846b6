// Logic, shifts and bit fields.
#include "common/sim/exec/arithmetic/operation.h"

static uint64_t low_bits(uint64_t count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static uint64_t at_most(uint64_t value, uint64_t limit) {
    return value < limit ? value : limit;
}

// Unlike in C, a shift by the width or more is defined: all bits are shifted out.
static uint64_t shift_right(const OpForm *form, LaneValues *v) {
    if (form->type.kind == TYPE_SIGNED)
        return (int64_t)v->a >> at_most(v->b, 63);
    return v->b >= 64 ? 0 : v->a >> v->b;
}

static uint64_t reverse(const OpForm *form, LaneValues *v) {
    uint64_t reversed = 0;
    for (int i = 0; i < form->type.bits; i++)
        reversed = reversed << 1 | (v->a >> i & 1);
    return reversed;
}

// The index of the highest bit that is not a sign bit, or -1.
static int highest_bit(const OpForm *form, uint64_t value) {
    if (form->type.kind == TYPE_SIGNED && (int64_t)value < 0)
        value = ~value;
    return value == 0 ? -1 : 63 - __builtin_clzll(value);
}

static uint64_t find_shift(const OpForm *form, LaneValues *v) {
    int bit_index = highest_bit(form, v->a);
    return bit_index < 0 ? -1 : form->type.bits - 1 - bit_index;
}

// The index of the c-th set bit of a, counting up from bit b, or down if c is negative.
static uint64_t find_nth(const OpForm *form, LaneValues *v) {
    (void)form;
    int64_t wanted = (int32_t)v->c, direction = wanted < 0 ? -1 : 1;
    if (wanted == 0)
        return v->b < 32 && v->a >> v->b & 1 ? v->b : UINT32_MAX;
    for (uint64_t bit_index = v->b; bit_index < 32; bit_index += direction)
        if (v->a >> bit_index & 1 && (wanted -= direction) == 0)
            return bit_index;
    return UINT32_MAX;
}

static uint64_t extract_field(const OpForm *form, LaneValues *v) {
    uint64_t start = v->b & 0xff, length = v->c & 0xff;
    uint64_t field = shift_right(form, &(LaneValues){.a = v->a, .b = start});
    return length == 0 ? 0 : extend(field, at_most(length, 64), form->type.kind == TYPE_SIGNED);
}

static uint64_t insert_field(const OpForm *form, LaneValues *v) {
    uint64_t start = v->c & 0xff, length = v->d & 0xff;
    if (start >= (uint64_t)form->type.bits)
        return v->b;
    uint64_t field = low_bits(length) << start;
    return (v->b & ~field) | (v->a << start & field);
}

// Each hexadecimal digit of c selects one of the eight bytes of b and a. If the digit is 8 or more,
// the result is filled with the sign of that byte.
static uint64_t permute(const OpForm *form, LaneValues *v) {
    (void)form;
    uint64_t bytes = v->b << 32 | v->a, result = 0;
    for (int i = 0; i < 4; i++) {
        uint64_t digit = v->c >> 4 * i, byte = bytes >> (digit & 7) * 8 & 0xff;
        result |= (digit & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

// d is the truth table of any function of three bits.
static uint64_t look_up(const OpForm *form, LaneValues *v) {
    (void)form;
    uint64_t result = 0;
    for (int i = 0; i < 8; i++)
        if (v->d >> i & 1)
            result |= (i & 4 ? v->a : ~v->a) & (i & 2 ? v->b : ~v->b) & (i & 1 ? v->c : ~v->c);
    return result;
}

LANE_FUNCTION(bit_and, (v->a & v->b))
LANE_FUNCTION(bit_or, v->a | v->b)
LANE_FUNCTION(bit_xor, v->a ^ v->b)
LANE_FUNCTION(invert, ~v->a)
LANE_FUNCTION(is_zero, v->a == 0)
LANE_FUNCTION(shift_left, v->b >= 64 ? 0 : v->a << v->b)
LANE_FUNCTION(funnel_left_wrap, (v->b << 32 | v->a) << v->c % 32 >> 32)
LANE_FUNCTION(funnel_left_clamp, (v->b << 32 | v->a) << at_most(v->c, 32) >> 32)
LANE_FUNCTION(funnel_right_wrap, (v->b << 32 | v->a) >> v->c % 32)
LANE_FUNCTION(funnel_right_clamp, (v->b << 32 | v->a) >> at_most(v->c, 32))
LANE_FUNCTION(count_ones, __builtin_popcountll(v->a))
LANE_FUNCTION(leading_zeros, form->type.bits - 1 - highest_bit(form, v->a))
LANE_FUNCTION(find_highest, highest_bit(form, v->a))
LANE_FUNCTION(mask_clamp, v->a >= 32 ? 0 : low_bits(v->b) << v->a)
LANE_FUNCTION(mask_wrap, low_bits(v->b % 32) << v->a % 32)

const ArithmeticOperation BIT_OPERATIONS[] = {
    {"and", "t=tt", bit_and, INTEGERS | PREDICATES, UNIT_INTEGER, 0, 0},
    {"or", "t=tt", bit_or, INTEGERS | PREDICATES, UNIT_INTEGER, 0, 0},
    {"xor", "t=tt", bit_xor, INTEGERS | PREDICATES, UNIT_INTEGER, 0, 0},
    {"not", "t=t", invert, INTEGERS | PREDICATES, UNIT_INTEGER, 0, 0},
    {"cnot", "t=t", is_zero, INTEGERS, UNIT_INTEGER, 0, 0},
    {"lop3", "t=tttu", look_up, INTEGERS, UNIT_INTEGER, 0, 0},
    {"shl", "t=tu", shift_left, INTEGERS, UNIT_INTEGER, 0, 0},
    {"shr", "t=tu", shift_right, INTEGERS, UNIT_INTEGER, 0, 0},
    {"shf.l.wrap", "u=uuu", funnel_left_wrap, INTEGERS, UNIT_INTEGER, 0, 0},
    {"shf.l.clamp", "u=uuu", funnel_left_clamp, INTEGERS, UNIT_INTEGER, 0, 0},
    {"shf.r.wrap", "u=uuu", funnel_right_wrap, INTEGERS, UNIT_INTEGER, 0, 0},
    {"shf.r.clamp", "u=uuu", funnel_right_clamp, INTEGERS, UNIT_INTEGER, 0, 0},
    {"popc", "u=t", count_ones, INTEGERS, UNIT_SPECIAL, 0, 0},
    {"clz", "u=t", leading_zeros, INTEGERS, UNIT_SPECIAL, 0, 0},
    {"brev", "t=t", reverse, INTEGERS, UNIT_SPECIAL, 0, 0},
    {"bfind.shiftamt", "u=t", find_shift, INTEGERS, UNIT_SPECIAL, 0, 0},
    {"bfind", "u=t", find_highest, INTEGERS, UNIT_SPECIAL, 0, 0},
    {"fns", "u=uuu", find_nth, INTEGERS, UNIT_DIVIDE, 0, 0},
    {"bfe", "t=tuu", extract_field, INTEGERS, UNIT_INTEGER, 0, 0},
    {"bfi", "t=ttuu", insert_field, INTEGERS, UNIT_INTEGER, 0, 0},
    {"bmsk.clamp", "u=uu", mask_clamp, INTEGERS, UNIT_INTEGER, 0, 0},
    {"bmsk.wrap", "u=uu", mask_wrap, INTEGERS, UNIT_INTEGER, 0, 0},
    {"prmt", "u=uuu", permute, INTEGERS, UNIT_INTEGER, 0, 0},
    {0},
};
