#include "grader/engine/mutation/pragma_slips.h"

#include <stdlib.h>

static int last_of_directive(const Lexemes *tokens, int hash) {
    int last = hash;
    while (lexeme_directive(tokens, last + 1) == hash)
        last++;
    return last;
}

// Without `shared`, a variable is shared all the same, or default(none) stops the compiler.
static void change_clause(Slips *slips, int at) {
    const Lexemes *tokens = slips->tokens;
    if (lexeme_is(tokens, at, "nowait ordered untied"))
        slips_remove(slips, SLIP_CLAUSE, at, at);
    if (!lexeme_is(tokens, at + 1, "(") || lexeme_is(tokens, at, "shared critical"))
        return;
    slips_remove(slips, SLIP_CLAUSE, at, lexeme_partner(tokens, at + 1));
    if (lexeme_is(tokens, at, "firstprivate lastprivate"))
        slips_replace(slips, SLIP_CLAUSE, at, at, "private");
    if (lexeme_is(tokens, at, "private firstprivate"))
        slips_replace(slips, SLIP_CLAUSE, at, at, "shared");
}

static void drop_implicit_barrier(Slips *slips, int construct, int last) {
    if (!lexeme_is(slips->tokens, construct, "for single sections") ||
        lexemes_find_after(slips->tokens, construct, "nowait") <= last)
        return;
    char *ending = lexemes_text(slips->tokens, last, last);
    slips_replace(slips, SLIP_BARRIER, last, last, "%s nowait", ending);
    free(ending);
}

void pragma_slips_find(Slips *slips, int hash) {
    const Lexemes *tokens = slips->tokens;
    if (!lexeme_is(tokens, hash + 1, "pragma"))
        return;
    int construct = hash + 3, last = last_of_directive(tokens, hash);
    bool is_openmp = lexeme_is(tokens, hash + 2, "omp") && construct <= last;
    bool is_barrier = is_openmp && lexeme_is(tokens, construct, "barrier taskwait");
    slips_remove(slips, is_barrier ? SLIP_BARRIER : SLIP_PRAGMA, hash, last);
    if (!is_openmp)
        return;
    if (lexeme_is(tokens, construct, "parallel") && construct < last &&
        lexeme_is(tokens, construct + 1, "for"))
        slips_remove(slips, SLIP_PRAGMA, construct + 1, construct + 1);
    drop_implicit_barrier(slips, construct, last);
    for (int at = construct; at <= last; at++) {
        change_clause(slips, at);
        if (lexeme_partner(tokens, at) > at)
            at = lexeme_partner(tokens, at);
    }
}
