#include "grader/class/support/tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"
#include "common/base/memory.h"
#include "common/base/text.h"

enum { SHORTEST_NGRAM = 5, LONGEST_NGRAM = 12 };

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

SourceScanner tokens_start(const char *source) {
    return (SourceScanner){text_starts_with(source, "\xEF\xBB\xBF") ? source + 3 : source, source,
                           1};
}

static const char *end_of_comment(const char *at) {
    if (at[1] == '/')
        return at + strcspn(at, "\r\n");
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
}

static const char *end_of_string(const char *at) {
    char quote = *at++;
    while (*at != '\0' && *at != quote && *at != '\n')
        at += at[0] == '\\' && at[1] != '\0' ? 2 : 1;
    return at + (*at == quote);
}

bool tokens_next(SourceScanner *scanner, SourceToken *token) {
    const char *at = scanner->at;
    for (; *at != '\0'; scanner->line += *at++ == '\n') {
        if (at >= scanner->comment_end && at[0] == '/' && (at[1] == '/' || at[1] == '*'))
            scanner->comment_end = end_of_comment(at);
        if (at < scanner->comment_end ? is_word_character(*at) : !isspace((unsigned char)*at))
            break;
    }
    if (*at == '\0')
        return false;
    *token = (SourceToken){SOURCE_PUNCTUATION, at, 1, scanner->line};
    if (is_word_character(*at)) {
        token->kind = at < scanner->comment_end ? SOURCE_COMMENT_WORD : SOURCE_WORD;
        while (is_word_character(at[token->length]))
            token->length++;
    } else if (*at == '"' || *at == '\'') {
        token->kind = SOURCE_STRING;
        token->length = end_of_string(at) - at;
    }
    scanner->at = at + token->length;
    return true;
}

static uint64_t hash_of(const SourceToken *token) {
    return hash_bytes(HASH_START, token->start, token->length);
}

static uint64_t combine(uint64_t hash, uint64_t next) {
    return hash_bytes(hash, &next, sizeof next);
}

static bool next_of_kind(SourceScanner *scanner, NgramKind kind, SourceToken *token) {
    while (tokens_next(scanner, token))
        if (kind == NGRAMS_OF_TEXT ||
            (token->kind == SOURCE_COMMENT_WORD) == (kind == NGRAMS_OF_COMMENTS))
            return true;
    return false;
}

static uint64_t hash_all(const char *source, NgramKind kind) {
    uint64_t hash = HASH_START;
    SourceScanner scanner = tokens_start(source);
    for (SourceToken token; next_of_kind(&scanner, kind, &token);)
        hash = combine(hash, hash_of(&token));
    return hash;
}

uint64_t tokens_hash(const char *source) {
    return hash_all(source, NGRAMS_OF_TEXT);
}

uint64_t tokens_hash_code(const char *source) {
    return hash_all(source, NGRAMS_OF_CODE);
}

// Whether the token is an identifier, and not a number or a common keyword.
static bool is_identifier(const SourceToken *token) {
    static const char *const fixed[] = {"for", "while", "do",    "if",     "else",   "return",
                                        "int", "long",  "float", "double", "pragma", "const"};
    if (token->kind != SOURCE_WORD || isdigit((unsigned char)*token->start))
        return false;
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (strlen(fixed[i]) == token->length && !memcmp(fixed[i], token->start, token->length))
            return false;
    return true;
}

static int by_value(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void sort_without_repeats(Ngrams *ngrams) {
    if (ngrams->count == 0)
        return;
    qsort(ngrams->hashes, ngrams->count, sizeof *ngrams->hashes, by_value);
    size_t kept = 1;
    for (size_t i = 1; i < ngrams->count; i++)
        if (ngrams->hashes[i] != ngrams->hashes[kept - 1])
            ngrams->hashes[kept++] = ngrams->hashes[i];
    ngrams->count = kept;
}

// The last n tokens of a source, in a ring buffer.
typedef struct {
    SourceScanner scanner;
    NgramKind kind;
    size_t width, seen;
    SourceToken tokens[LONGEST_NGRAM];
    uint64_t hashes[LONGEST_NGRAM];
} Window;

static Window window_start(const char *source, NgramKind kind) {
    return (Window){.scanner = tokens_start(source),
                    .kind = kind,
                    .width = kind == NGRAMS_OF_STRUCTURE ? LONGEST_NGRAM : SHORTEST_NGRAM};
}

static bool window_advance(Window *window) {
    SourceToken token;
    if (!next_of_kind(&window->scanner, window->kind, &token))
        return false;
    size_t slot = window->seen++ % window->width;
    window->tokens[slot] = token;
    window->hashes[slot] =
        window->kind == NGRAMS_OF_STRUCTURE && is_identifier(&token) ? 1 : hash_of(&token);
    return true;
}

// The window must be full.
static uint64_t window_hash(const Window *window) {
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < window->width; i++)
        hash = combine(hash, window->hashes[(window->seen + i) % window->width]);
    return hash;
}

Ngrams ngrams_of(const char *source, NgramKind kind) {
    Ngrams ngrams = {0};
    for (Window window = window_start(source, kind); window_advance(&window);) {
        if (window.seen < window.width)
            continue;
        ngrams.hashes = memory_grow(ngrams.hashes, ngrams.count, sizeof *ngrams.hashes);
        ngrams.hashes[ngrams.count++] = window_hash(&window);
    }
    sort_without_repeats(&ngrams);
    return ngrams;
}

static bool has(const Ngrams *ngrams, uint64_t hash) {
    return ngrams->count > 0 &&
           bsearch(&hash, ngrams->hashes, ngrams->count, sizeof hash, by_value);
}

size_t ngrams_shared(const Ngrams *a, const Ngrams *b) {
    size_t shared = 0;
    for (size_t i = 0; i < b->count; i++)
        shared += has(a, b->hashes[i]);
    return shared;
}

void ngrams_remove(Ngrams *from, const Ngrams *unwanted) {
    size_t kept = 0;
    for (size_t i = 0; i < from->count; i++)
        if (!has(unwanted, from->hashes[i]))
            from->hashes[kept++] = from->hashes[i];
    from->count = kept;
}

void ngrams_add_all(Ngrams *to, const Ngrams *more) {
    if (more->count == 0)
        return;
    to->hashes = memory_resize(to->hashes, to->count + more->count, sizeof *to->hashes);
    memcpy(to->hashes + to->count, more->hashes, more->count * sizeof *to->hashes);
    to->count += more->count;
    sort_without_repeats(to);
}

void ngrams_cover(const char *source, NgramKind kind, const Ngrams *known, CoverageVisitor *visit,
                  void *context) {
    Window window = window_start(source, kind);
    size_t visited = 0, covered_end = 0;
    // A token is visited when the last n-gram that includes it has been looked up.
    while (window_advance(&window)) {
        if (window.seen < window.width)
            continue;
        if (has(known, window_hash(&window)))
            covered_end = window.seen;
        visit(&window.tokens[visited % window.width], visited < covered_end, context);
        visited++;
    }
    for (; visited < window.seen; visited++)
        visit(&window.tokens[visited % window.width], visited < covered_end, context);
}
