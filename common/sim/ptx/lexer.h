// Cuts PTX into tokens, one at a time, and gives up on the whole text at the first fault.
#pragma once

#include <setjmp.h>

#include "common/base/text.h"
#include "common/sim/ptx/module.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      // A name, or an opcode with its modifiers: %r1, %tid.x, ld.global.u32.
    TOKEN_DIRECTIVE, // A dot and a word: .reg, .u32.
    TOKEN_NUMBER,
    TOKEN_STRING, // The token's text has no quotes, and its escapes are undone.
    TOKEN_MARK,   // One character of punctuation.
} TokenKind;

typedef struct {
    const char *next; // What follows the current token. The text ends in a zero byte.
    int line;
    TokenKind kind;
    Text token;
    PtxError *error;
    jmp_buf give_up;
} Scanner;

// Fills in the error and jumps to `give_up`. So whoever calls the functions below must keep all
// allocated memory where the owner of the scanner can free it.
_Noreturn void scanner_fail(Scanner *scanner, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void scanner_fail_expecting(Scanner *scanner, const char *what);

void scanner_advance(Scanner *scanner);
bool scanner_is(const Scanner *scanner, const char *text);
// Moves past the current token if it is `text`.
bool scanner_accept(Scanner *scanner, const char *text);
void scanner_expect(Scanner *scanner, const char *text);

// Takes a constant of any type, with its sign.
PtxOperand scanner_take_number(Scanner *scanner);
// Takes an integer from 0 to `most`. `what` names it in the error.
uint64_t scanner_take_count(Scanner *scanner, const char *what, uint64_t most);
