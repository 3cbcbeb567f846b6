#include "grader/engine/mutation/lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/text.h"

static const char opening_brackets[] = "( [ { <<<", closing_brackets[] = ") ] } >>>";

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

// The length of a backslash and the line end after it, which join two lines, or 0.
static size_t splice_length(const char *at) {
    return text_starts_with(at, "\\\n") ? 2 : text_starts_with(at, "\\\r\n") ? 3 : 0;
}

// Skips one comment, splice or blank, and returns `at` if there is none.
static const char *skip_blank(const char *at) {
    if (text_starts_with(at, "/*")) {
        const char *end = strstr(at + 2, "*/");
        return end != NULL ? end + 2 : at + strlen(at);
    }
    if (text_starts_with(at, "//")) {
        while (*at != '\0' && *at != '\n')
            at += splice_length(at) > 0 ? splice_length(at) : 1;
        return at;
    }
    return isspace((unsigned char)*at) ? at + 1 : at + splice_length(at);
}

static const char *end_of_quoted(const char *at) {
    char quote = *at++;
    while (*at != '\0' && *at != quote && *at != '\n')
        at += splice_length(at) > 0 ? splice_length(at) : at[0] == '\\' && at[1] != '\0' ? 2 : 1;
    return at + (*at == quote);
}

// R"delimiter( ... )delimiter"
static const char *end_of_raw_string(const char *at) {
    int length = (int)strcspn(at + 2, "(");
    char *closing = text_format(")%.*s\"", length, at + 2);
    const char *end = strstr(at + 2 + length, closing);
    end = end != NULL ? end + strlen(closing) : at + strlen(at);
    free(closing);
    return end;
}

// As the preprocessor reads one: 12, .5f, 1e-3, 0x1p+4 or 1'000.
static const char *end_of_number(const char *at) {
    for (at++;; at++) {
        bool is_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]) != NULL;
        bool is_separator = *at == '\'' && isalnum((unsigned char)at[1]);
        if (!is_name_character(*at) && *at != '.' && !is_sign && !is_separator)
            return at;
    }
}

static const char *end_of_punctuator(const char *at) {
    static const char *const longest_first[] = {
        "<<<", ">>>", "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==",
        "!=",  "&&",  "||",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "::", "##"};
    for (size_t i = 0; i < COUNT_OF(longest_first); i++)
        if (text_starts_with(at, longest_first[i]))
            return at + strlen(longest_first[i]);
    return at + 1;
}

static const char *end_of_token(const char *at, LexemeKind *kind) {
    *kind = LEXEME_LITERAL;
    if (text_starts_with(at, "R\""))
        return end_of_raw_string(at);
    if (*at == '"' || *at == '\'')
        return end_of_quoted(at);
    *kind = LEXEME_NUMBER;
    if (isdigit((unsigned char)at[*at == '.']))
        return end_of_number(at);
    *kind = is_name_character(*at) ? LEXEME_NAME : LEXEME_PUNCTUATOR;
    if (*kind == LEXEME_PUNCTUATOR)
        return end_of_punctuator(at);
    while (is_name_character(*at))
        at++;
    return at;
}

static bool brackets_match(const Lexemes *tokens, int open, int close) {
    static const char *const pairs[][2] = {{"(", ")"}, {"[", "]"}, {"{", "}"}, {"<<<", ">>>"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (lexeme_is(tokens, open, pairs[i][0]) && lexeme_is(tokens, close, pairs[i][1]))
            return tokens->items[open].directive == tokens->items[close].directive;
    return false;
}

static void pair_brackets(Lexemes *tokens) {
    int *open = memory_new((size_t)tokens->count + 1, sizeof *open);
    int depth = 0;
    for (int at = 0; at < tokens->count; at++) {
        // A macro may leave a bracket open. That ends with its directive.
        while (depth > 0 && lexeme_directive(tokens, open[depth - 1]) != NO_TOKEN &&
               lexeme_directive(tokens, open[depth - 1]) != lexeme_directive(tokens, at))
            depth--;
        if (lexeme_is(tokens, at, opening_brackets)) {
            open[depth++] = at;
        } else if (depth > 0 && brackets_match(tokens, open[depth - 1], at)) {
            tokens->items[at].partner = open[--depth];
            tokens->items[open[depth]].partner = at;
        }
    }
    free(open);
}

Lexemes lexer_split(const char *source) {
    Lexemes tokens = {.source = source};
    int line = 1, directive = NO_TOKEN;
    bool starts_line = true;
    const char *at = text_starts_with(source, "\xef\xbb\xbf") ? source + 3 : source;
    while (*at != '\0') {
        const char *end = skip_blank(at);
        if (*at == '\n') {
            directive = NO_TOKEN;
            starts_line = true;
        } else if (end == at) {
            LexemeKind kind;
            end = end_of_token(at, &kind);
            if (starts_line && *at == '#')
                directive = tokens.count;
            starts_line = false;
            tokens.items = memory_grow(tokens.items, tokens.count, sizeof *tokens.items);
            tokens.items[tokens.count++] =
                (Lexeme){kind, at - source, end - source, line, directive, NO_TOKEN};
        }
        for (; at < end; at++)
            line += *at == '\n';
    }
    pair_brackets(&tokens);
    return tokens;
}

void lexer_free(Lexemes *tokens) {
    free(tokens->items);
    *tokens = (Lexemes){0};
}

static bool exists(const Lexemes *tokens, int at) {
    return at >= 0 && at < tokens->count;
}

static bool is_spelled(const Lexemes *tokens, int at, const char *spelling, size_t length) {
    const Lexeme *token = &tokens->items[at];
    return token->end - token->start == length &&
           memcmp(tokens->source + token->start, spelling, length) == 0;
}

bool lexeme_is(const Lexemes *tokens, int at, const char *words) {
    while (exists(tokens, at) && *words != '\0') {
        size_t length = strcspn(words, " ");
        if (is_spelled(tokens, at, words, length))
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

bool lexeme_has_kind(const Lexemes *tokens, int at, LexemeKind kind) {
    return exists(tokens, at) && tokens->items[at].kind == kind;
}

bool lexemes_are_equal(const Lexemes *tokens, int one, int other) {
    return exists(tokens, one) && exists(tokens, other) &&
           is_spelled(tokens, one, tokens->source + tokens->items[other].start,
                      tokens->items[other].end - tokens->items[other].start);
}

int lexeme_partner(const Lexemes *tokens, int at) {
    return exists(tokens, at) ? tokens->items[at].partner : NO_TOKEN;
}

int lexeme_directive(const Lexemes *tokens, int at) {
    return exists(tokens, at) ? tokens->items[at].directive : NO_TOKEN;
}

char *lexemes_text(const Lexemes *tokens, int first, int last) {
    if (!exists(tokens, first) || !exists(tokens, last) || last < first)
        return text_copy("");
    size_t start = tokens->items[first].start;
    return text_format("%.*s", (int)(tokens->items[last].end - start), tokens->source + start);
}

static int find(const Lexemes *tokens, int at, int step, const char *stops) {
    const char *enclosing = step > 0 ? closing_brackets : opening_brackets;
    while (exists(tokens, at) && !lexeme_is(tokens, at, stops) && !lexeme_is(tokens, at, enclosing))
        at = (lexeme_partner(tokens, at) != NO_TOKEN ? lexeme_partner(tokens, at) : at) + step;
    return at;
}

int lexemes_find_after(const Lexemes *tokens, int from, const char *stops) {
    return find(tokens, from, 1, stops);
}

int lexemes_find_before(const Lexemes *tokens, int from, const char *stops) {
    return find(tokens, from, -1, stops);
}
