// A slip is one small mistake of a kind that learners make, as an edit to a function's tokens.
// These are the mutation operators' shared types: slips_*.c find the places where each applies.
#pragma once

#include "common/base/text.h"
#include "grader/engine/mutation/lexer.h"

typedef enum {
    SLIP_COMPARISON,
    SLIP_BOUND,
    SLIP_GUARD,
    SLIP_CHECK,
    SLIP_LAUNCH,
    SLIP_BARRIER,
    SLIP_ATOMIC,
    SLIP_PRAGMA,
    SLIP_CLAUSE,
    SLIP_FREE,
    SLIP_CLEAR,
    SLIP_SWAP,
    SLIP_SIZE,
    SLIP_TYPE,
    SLIP_KINDS
} SlipKind;

typedef struct {
    SlipKind kind;
    int first, last; // The tokens that are replaced, both included.
    char *replacement;
} Slip;

// The slips of one function.
typedef struct {
    const Lexemes *tokens;
    int function; // Its name.
    Slip *items;
    size_t count;
} Slips;

// Ignores a range that is empty or is not inside the list of tokens.
void slips_replace(Slips *slips, SlipKind kind, int first, int last, const char *format, ...)
    PRINTF_LIKE(5);
void slips_remove(Slips *slips, SlipKind kind, int first, int last);
// Replaces the tokens by the part of them from `first_kept` to `last_kept`.
void slips_keep_only(Slips *slips, SlipKind kind, int first, int last, int first_kept,
                     int last_kept);
void slips_free(Slips *slips);
