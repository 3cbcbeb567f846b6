// Splits C or CUDA source into tokens, and pairs its brackets. Comments and white space make no
// tokens, and a string is one token. Any text is accepted.
//
// Tokens are named by their index. Every function here accepts an index outside the list, which
// matches nothing.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { NO_TOKEN = -1 };

typedef enum { LEXEME_NAME, LEXEME_NUMBER, LEXEME_LITERAL, LEXEME_PUNCTUATOR } LexemeKind;

typedef struct {
    LexemeKind kind;
    size_t start, end; // In the source. `end` is just after the token.
    int line;          // Counted from 1.
    int directive;     // The # that starts its preprocessor directive, or NO_TOKEN.
    int partner;       // The matching bracket, or NO_TOKEN. A launch's <<< and >>> are brackets.
} Lexeme;

typedef struct {
    const char *source; // Must outlive the list.
    Lexeme *items;
    int count;
} Lexemes;

Lexemes lexer_split(const char *source);
void lexer_free(Lexemes *tokens);

// Whether the token is one of the space-separated `words`.
bool lexeme_is(const Lexemes *tokens, int at, const char *words);
bool lexeme_has_kind(const Lexemes *tokens, int at, LexemeKind kind);
bool lexemes_are_equal(const Lexemes *tokens, int one, int other);
int lexeme_partner(const Lexemes *tokens, int at);
int lexeme_directive(const Lexemes *tokens, int at);

// The source from the token `first` to the token `last`, both included. The caller frees it.
char *lexemes_text(const Lexemes *tokens, int first, int last);

// These walk forwards or backwards from `from`, and step over whole pairs of brackets. They return
// the first token that is one of `stops`, or else the enclosing bracket, or else an index just
// outside the list.
int lexemes_find_after(const Lexemes *tokens, int from, const char *stops);
int lexemes_find_before(const Lexemes *tokens, int from, const char *stops);
