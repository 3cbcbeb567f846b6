// Source text as a sequence of tokens, for comparing files. Nothing here decides a grade.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    SOURCE_WORD,
    SOURCE_STRING,
    SOURCE_PUNCTUATION,
    SOURCE_COMMENT_WORD
} SourceTokenKind;

typedef struct {
    SourceTokenKind kind;
    const char *start;
    size_t length;
    int line;
} SourceToken;

typedef struct {
    const char *at;
    const char *comment_end; // While inside a comment.
    int line;
} SourceScanner;

SourceScanner tokens_start(const char *source);
bool tokens_next(SourceScanner *scanner, SourceToken *token);

// Equal for files that differ only in spacing, line ends or a byte-order mark.
uint64_t tokens_hash(const char *source);
// The same, but comments do not count either.
uint64_t tokens_hash_code(const char *source);

typedef enum {
    NGRAMS_OF_TEXT,      // Code and comments as they were written.
    NGRAMS_OF_CODE,      // Code alone, as it was written.
    NGRAMS_OF_STRUCTURE, // Code alone, with all identifiers equal, so that renaming changes
                         // nothing.
    NGRAMS_OF_COMMENTS,
} NgramKind;

// An n-gram is a run of n consecutive tokens. This is a sorted set of their hashes.
typedef struct {
    uint64_t *hashes; // The caller frees them.
    size_t count;
} Ngrams;

Ngrams ngrams_of(const char *source, NgramKind kind);
size_t ngrams_shared(const Ngrams *a, const Ngrams *b);
void ngrams_remove(Ngrams *from, const Ngrams *unwanted);
void ngrams_add_all(Ngrams *to, const Ngrams *more);

// Calls `visit` for each token that n-grams of this kind include, in order. A token is covered if
// it lies in one of the n-grams in `known`.
typedef void CoverageVisitor(const SourceToken *token, bool is_covered, void *context);
void ngrams_cover(const char *source, NgramKind kind, const Ngrams *known, CoverageVisitor *visit,
                  void *context);
