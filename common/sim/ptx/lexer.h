// The lexer: it splits PTX text into tokens, one at a time. The first error ends the whole parse,
// so call setjmp on `on_error` before you use any function here.
#pragma once

#include <setjmp.h>

#include "common/base/text.h"
#include "common/sim/ptx/module.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      // A name, or an opcode with its modifiers: %r1, %tid.x, ld.global.u32.
    TOKEN_DIRECTIVE, // A dot and a word: .reg, .u32.
    TOKEN_NUMBER,
    TOKEN_STRING,      // The token's text has no quotes, and its escape sequences are decoded.
    TOKEN_PUNCTUATION, // One character of punctuation.
} PtxTokenKind;

typedef struct {
    const char *next; // What follows the current token. The text ends in a zero byte.
    int line;
    PtxTokenKind kind;
    Text token;
    PtxError *error;
    jmp_buf on_error;
} PtxLexer;

// Fills in the error and jumps to `on_error`. Any function below may call these, so keep allocated
// memory where the code that called setjmp can free it.
_Noreturn void lexer_fail(PtxLexer *lexer, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void lexer_fail_expecting(PtxLexer *lexer, const char *what);

void lexer_advance(PtxLexer *lexer);
bool lexer_is(const PtxLexer *lexer, const char *text);
// Moves past the current token if it is `text`.
bool lexer_accept(PtxLexer *lexer, const char *text);
void lexer_expect(PtxLexer *lexer, const char *text);

// Takes a constant of any type, with its sign.
PtxOperand lexer_take_number(PtxLexer *lexer);
// Takes an integer from 0 to `limit`. `what` names it in the error.
uint64_t lexer_take_count(PtxLexer *lexer, const char *what, uint64_t limit);
