#include "grader/engine/mutation/mutant.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"
#include "common/base/memory.h"
#include "grader/engine/mutation/code_slips.h"
#include "grader/engine/mutation/pragma_slips.h"

// Each mutant costs a grading. So where a function has many places for a kind of slip, only those
// with the lowest hashes are used.
static const struct {
    const char *name;
    size_t most_in_function;
} kinds[SLIP_KINDS] = {
    [SLIP_COMPARISON] = {"comparison", 4},
    [SLIP_BOUND] = {"bound", 2},
    [SLIP_GUARD] = {"guard", 6},
    [SLIP_CHECK] = {"check", 8},
    [SLIP_LAUNCH] = {"launch", INT_MAX},
    [SLIP_BARRIER] = {"barrier", INT_MAX},
    [SLIP_ATOMIC] = {"atomic", INT_MAX},
    [SLIP_PRAGMA] = {"pragma", 4},
    [SLIP_CLAUSE] = {"clause", INT_MAX},
    [SLIP_FREE] = {"free", INT_MAX},
    [SLIP_CLEAR] = {"clear", INT_MAX},
    [SLIP_SWAP] = {"swap", 2},
    [SLIP_SIZE] = {"size", 2},
    [SLIP_TYPE] = {"type", 2},
};

// The first token of the slip's line.
static int first_shown(const Lexemes *tokens, const Slip *slip) {
    int first = slip->first;
    while (first > 0 && tokens->items[first - 1].line == tokens->items[slip->first].line)
        first--;
    return first;
}

// The last token of the slip's statement, or of the statement that its directive applies to.
static int last_shown(const Lexemes *tokens, const Slip *slip) {
    int last = slip->last;
    while (last + 1 < tokens->count && (!lexeme_is(tokens, last, "; { }") ||
                                        tokens->items[last + 1].line == tokens->items[last].line))
        last++;
    return last;
}

static uint64_t hash_source(uint64_t hash, const char *source) {
    Lexemes tokens = lexer_split(source);
    for (int at = 0; at < tokens.count; at++) {
        const Lexeme *token = &tokens.items[at];
        hash = hash_string(hash_bytes(hash, source + token->start, token->end - token->start), "");
    }
    lexer_free(&tokens);
    return hash;
}

static unsigned hash_slip(const Lexemes *tokens, const Slip *slip) {
    char *pieces[] = {lexemes_text(tokens, first_shown(tokens, slip), slip->first - 1),
                      lexemes_text(tokens, slip->first, slip->last), text_copy(slip->replacement),
                      lexemes_text(tokens, slip->last + 1, last_shown(tokens, slip))};
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        hash = hash_string(hash_source(hash, pieces[i]), "|");
        free(pieces[i]);
    }
    return (unsigned)((hash ^ hash >> 32) >> 8 & 0xffff);
}

// Adds each line that is not blank, without its indentation.
static void add_lines(Text *diff, const char *mark, const char *start, const char *end) {
    while ((start += strspn(start, " \t\r\n")) < end) {
        size_t length = strcspn(start, "\r\n");
        while (start[length - 1] == ' ')
            length--;
        text_add(diff, "%s%.*s\n", mark, (int)length, start);
        start += length;
    }
}

static Mutant make_mutant(const Lexemes *tokens, const Slip *slip, char *name) {
    const char *source = tokens->source;
    size_t start = tokens->items[slip->first].start, end = tokens->items[slip->last].end;
    size_t line_start = tokens->items[first_shown(tokens, slip)].start;
    // A removal takes the spaces on one side with it, unless that would join two tokens.
    if (slip->replacement[0] == '\0' && strchr(" ,;)]\r\n", source[end]) != NULL)
        while (start > line_start && source[start - 1] == ' ')
            start--;
    if (slip->replacement[0] == '\0' && (start == line_start || source[start - 1] == '('))
        end += strspn(source + end, " ");
    Mutant mutant = {.name = name, .line = tokens->items[slip->first].line};
    mutant.source = text_format("%.*s%s%s", (int)start, source, slip->replacement, source + end);
    size_t rest_of_line = strcspn(source + end, "\n");
    Text diff = {0};
    add_lines(&diff, "- ", source + line_start, source + end + rest_of_line);
    add_lines(&diff, "+ ", mutant.source + line_start,
              mutant.source + start + strlen(slip->replacement) + rest_of_line);
    add_lines(&diff, "  ", source + end + rest_of_line,
              source + tokens->items[last_shown(tokens, slip)].end);
    mutant.diff = text_take(&diff);
    return mutant;
}

static char *new_name(const Mutants *mutants, const Slips *slips, SlipKind kind, unsigned hash) {
    char *function = lexemes_text(slips->tokens, slips->function, slips->function);
    char *name = text_format("%s.%s.%04x", function, kinds[kind].name, hash);
    for (int number = 2; mutants_find(mutants, name) != NULL; number++) {
        free(name);
        name = text_format("%s.%s.%04x-%d", function, kinds[kind].name, hash, number);
    }
    free(function);
    return name;
}

static bool is_chosen(const Slips *slips, const unsigned *hashes, size_t index) {
    size_t ahead = 0;
    for (size_t i = 0; i < slips->count; i++)
        ahead += slips->items[i].kind == slips->items[index].kind &&
                 (hashes[i] < hashes[index] || (hashes[i] == hashes[index] && i < index));
    return ahead < kinds[slips->items[index].kind].most_in_function;
}

static void add_chosen(Mutants *mutants, const Slips *slips) {
    unsigned *hashes = memory_new(slips->count + 1, sizeof *hashes);
    for (size_t i = 0; i < slips->count; i++)
        hashes[i] = hash_slip(slips->tokens, &slips->items[i]);
    for (size_t i = 0; i < slips->count; i++) {
        if (!is_chosen(slips, hashes, i))
            continue;
        char *name = new_name(mutants, slips, slips->items[i].kind, hashes[i]);
        mutants->items = memory_grow(mutants->items, mutants->count, sizeof *mutants->items);
        mutants->items[mutants->count++] = make_mutant(slips->tokens, &slips->items[i], name);
    }
    free(hashes);
}

static void add_function(Mutants *mutants, const Lexemes *tokens, int name, int body) {
    Slips slips = {.tokens = tokens, .function = name};
    for (int at = body + 1; at < lexeme_partner(tokens, body); at++) {
        if (lexeme_directive(tokens, at) == at)
            pragma_slips_find(&slips, at);
        else if (lexeme_directive(tokens, at) == NO_TOKEN)
            code_slips_find(&slips, at);
    }
    add_chosen(mutants, &slips);
    slips_free(&slips);
}

// A function's definition is: name ( ... ) { ... }
Mutants mutants_make(const char *source) {
    Mutants mutants = {0};
    Lexemes tokens = lexer_split(source);
    for (int at = 0; at < tokens.count; at++) {
        int name = lexeme_partner(&tokens, at - 1) - 1;
        if (lexeme_is(&tokens, at, "{") && lexeme_is(&tokens, at - 1, ")") &&
            lexeme_has_kind(&tokens, name, LEXEME_NAME) && lexeme_partner(&tokens, at) > at &&
            lexeme_directive(&tokens, at) == NO_TOKEN) {
            add_function(&mutants, &tokens, name, at);
            at = lexeme_partner(&tokens, at);
        }
    }
    lexer_free(&tokens);
    return mutants;
}

const Mutant *mutants_find(const Mutants *mutants, const char *name) {
    for (size_t i = 0; i < mutants->count; i++)
        if (strcmp(mutants->items[i].name, name) == 0)
            return &mutants->items[i];
    return NULL;
}

void mutants_free(Mutants *mutants) {
    for (size_t i = 0; i < mutants->count; i++) {
        free(mutants->items[i].name);
        free(mutants->items[i].source);
        free(mutants->items[i].diff);
    }
    free(mutants->items);
    *mutants = (Mutants){0};
}
