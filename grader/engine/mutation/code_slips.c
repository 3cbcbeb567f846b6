#include "grader/engine/mutation/code_slips.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

// The operators that bind less tightly than a comparison, and so end its operands.
#define LOOSE "&& || ? : , ; = += -= return"

static bool is_call(const Lexemes *tokens, int at) {
    return lexeme_has_kind(tokens, at, LEXEME_NAME) && lexeme_is(tokens, at + 1, "(") &&
           lexeme_partner(tokens, at + 1) != NO_TOKEN &&
           !lexeme_is(tokens, at, "if for while switch return sizeof");
}

static bool calls_cuda(const Lexemes *tokens, int first, int last) {
    for (int at = first; at <= last; at++)
        if (is_call(tokens, at) &&
            text_starts_with(tokens->source + tokens->items[at].start, "cuda"))
            return true;
    return false;
}

static bool mentions(const Lexemes *tokens, int first, int last, const char *words) {
    for (int at = first; at <= last; at++)
        if (lexeme_is(tokens, at, words))
            return true;
    return false;
}

// The body of an `if` or a loop cannot just be removed: the next statement would take its place.
static void remove_statement(Slips *slips, SlipKind kind, int first, int semicolon) {
    bool is_body = lexeme_is(slips->tokens, first - 1, ") else") &&
                   lexeme_directive(slips->tokens, first - 1) == NO_TOKEN;
    slips_replace(slips, kind, first, semicolon, "%s", is_body ? "{}" : "");
}

// In a < b ? a : b, it makes no difference which is chosen when the two are equal.
static bool chooses_an_operand(const Lexemes *tokens, int comparison) {
    int first = lexemes_find_before(tokens, comparison - 1, LOOSE) + 1;
    int question = lexemes_find_after(tokens, comparison + 1, LOOSE);
    if (!lexeme_is(tokens, question, "?") ||
        !lexeme_is(tokens, question + comparison - first + 1, ":"))
        return false;
    for (int i = 0; i < comparison - first; i++)
        if (!lexemes_are_equal(tokens, first + i, question + 1 + i))
            return false;
    return true;
}

// a < b becomes a <= b, and the reverse.
static void change_comparison(Slips *slips, int at) {
    static const char *const changes[][2] = {{"<", "<="}, {"<=", "<"}, {">", ">="}, {">=", ">"}};
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (lexeme_is(slips->tokens, at, changes[i][0]) && !chooses_an_operand(slips->tokens, at))
            slips_replace(slips, SLIP_COMPARISON, at, at, "%s", changes[i][1]);
}

// i < n becomes i < n - 1.
static void stop_one_short(Slips *slips, int at) {
    if (!lexeme_is(slips->tokens, at, "<") || chooses_an_operand(slips->tokens, at))
        return;
    int last = lexemes_find_after(slips->tokens, at + 1, LOOSE) - 1;
    char *limit = lexemes_text(slips->tokens, at + 1, last);
    slips_replace(slips, SLIP_BOUND, at + 1, last, "%s - 1", limit);
    free(limit);
}

// (n + size - 1) / size becomes (n) / size, and any other + 1 or - 1 is left out.
static void drop_one(Slips *slips, int at) {
    const Lexemes *tokens = slips->tokens;
    if (!lexeme_is(tokens, at, "+ -") || !lexeme_is(tokens, at + 1, "1") ||
        lexeme_is(tokens, at - 1, "( [ " LOOSE) || lexeme_is(tokens, at + 2, "* / %"))
        return;
    int plus = lexemes_find_before(tokens, at - 1, "+ " LOOSE);
    bool rounds_up = lexeme_is(tokens, plus, "+") && lexeme_is(tokens, at + 2, ")") &&
                     lexeme_is(tokens, at + 3, "/");
    slips_remove(slips, SLIP_BOUND, rounds_up ? plus : at, at + 1);
}

// An early exit is left out, and any other guarded statement always runs.
static void drop_if(Slips *slips, int at) {
    const Lexemes *tokens = slips->tokens;
    int close = lexeme_partner(tokens, at + 1);
    if (!lexeme_is(tokens, at, "if") || close < at || lexeme_is(tokens, at - 1, "else"))
        return;
    bool is_block = lexeme_is(tokens, close + 1, "{");
    int end =
        is_block ? lexeme_partner(tokens, close + 1) : lexemes_find_after(tokens, close + 1, ";");
    if (end == NO_TOKEN || lexeme_is(tokens, end + 1, "else"))
        return;
    int last_statement = is_block ? lexemes_find_before(tokens, end - 2, ";") + 1 : close + 1;
    SlipKind kind = mentions(tokens, at, close, "cudaSuccess") ? SLIP_CHECK : SLIP_GUARD;
    if (!lexeme_is(tokens, last_statement, "return continue break")) {
        slips_remove(slips, kind, at, close);
    } else if (calls_cuda(tokens, at, close)) {
        char *condition = lexemes_text(tokens, at + 1, close);
        slips_replace(slips, kind, at, end, "(void)%s;", condition);
        free(condition);
    } else {
        remove_statement(slips, kind, at, end);
    }
}

// a && b becomes a, or b. So does a || b.
static void drop_operand(Slips *slips, int at) {
    const Lexemes *tokens = slips->tokens;
    if (!lexeme_is(tokens, at, "&& ||"))
        return;
    int before = lexemes_find_before(tokens, at - 1, LOOSE);
    int after = lexemes_find_after(tokens, at + 1, LOOSE);
    bool is_check = mentions(tokens, at + 1, after - 1, "cudaSuccess");
    slips_remove(slips, is_check ? SLIP_CHECK : SLIP_GUARD, at, after - 1);
    bool is_loop_bound = lexeme_is(tokens, before, ";");
    if (!lexeme_is(tokens, before, "&& ||") && !is_loop_bound && !calls_cuda(tokens, before, at))
        slips_remove(slips, SLIP_GUARD, before + 1, at);
}

// test ? a : b becomes b where the test is for an error, and else a.
static void drop_conditional(Slips *slips, int at) {
    const Lexemes *tokens = slips->tokens;
    if (!lexeme_is(tokens, at, "?"))
        return;
    int first = lexemes_find_before(tokens, at - 1, "? : , ; = += -= return") + 1;
    int colon = lexemes_find_after(tokens, at + 1, ": ;");
    int last = lexemes_find_after(tokens, colon + 1, ": , ;") - 1;
    if (!lexeme_is(tokens, colon, ":"))
        return;
    if (mentions(tokens, first, at, "cudaSuccess"))
        slips_keep_only(slips, SLIP_CHECK, first, last, colon + 1, last);
    else
        slips_keep_only(slips, SLIP_GUARD, first, last, at + 1, colon - 1);
}

// min(a, b) becomes (a), or (b).
static void drop_clamp(Slips *slips, int at) {
    const Lexemes *tokens = slips->tokens;
    int comma = lexemes_find_after(tokens, at + 2, ","), close = lexeme_partner(tokens, at + 1);
    if (!is_call(tokens, at) || !lexeme_is(tokens, at, "min max") || comma >= close)
        return;
    char *first = lexemes_text(tokens, at + 2, comma - 1);
    char *second = lexemes_text(tokens, comma + 1, close - 1);
    slips_replace(slips, SLIP_GUARD, at, close, "(%s)", first);
    slips_replace(slips, SLIP_GUARD, at, close, "(%s)", second);
    free(second);
    free(first);
}

// The launch is not checked, or a call's result is not kept.
static void ignore_error(Slips *slips, int at) {
    const Lexemes *tokens = slips->tokens;
    if (!calls_cuda(tokens, at, at))
        return;
    int close = lexeme_partner(tokens, at + 1);
    char *call = lexemes_text(tokens, at, close);
    if (lexeme_is(tokens, at, "cudaGetLastError cudaPeekAtLastError"))
        slips_replace(slips, SLIP_LAUNCH, at, close, "cudaSuccess");
    else if (lexeme_is(tokens, at - 1, "= return"))
        slips_replace(slips, SLIP_CHECK, at, close, "(%s, cudaSuccess)", call);
    free(call);
}

static void drop_call(Slips *slips, int at) {
    static const struct {
        SlipKind kind;
        const char *names;
    } calls[] = {
        {SLIP_BARRIER, "__syncthreads __syncwarp __threadfence cudaDeviceSynchronize "
                       "cudaStreamSynchronize cudaEventSynchronize cudaStreamWaitEvent"},
        {SLIP_FREE, "free cudaFree cudaFreeHost cudaFreeAsync cudaStreamDestroy cudaEventDestroy"},
        {SLIP_CLEAR, "memset cudaMemset cudaMemsetAsync"},
    };
    const Lexemes *tokens = slips->tokens;
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (!is_call(tokens, at) || !lexeme_is(tokens, at, calls[i].names))
            continue;
        int close = lexeme_partner(tokens, at + 1);
        if (lexeme_is(tokens, at - 1, "= return : ? ("))
            slips_replace(slips, calls[i].kind, at, close, "cudaSuccess");
        else if (lexeme_is(tokens, close + 1, ";"))
            remove_statement(slips, calls[i].kind, at, close + 1);
    }
}

// atomicAdd(address, value) becomes (*(address) += value).
static void drop_atomic(Slips *slips, int at) {
    const Lexemes *tokens = slips->tokens;
    if (!is_call(tokens, at) || !lexeme_is(tokens, at, "atomicAdd"))
        return;
    int comma = lexemes_find_after(tokens, at + 2, ",");
    char *address = lexemes_text(tokens, at + 2, comma - 1);
    slips_replace(slips, SLIP_ATOMIC, at, comma, "(*(%s) +=", address);
    free(address);
}

// The token that stands before a name where the function first has it: its type, or a `*`.
static int declared_type(const Slips *slips, int name) {
    int at = slips->function;
    while (at < name && !lexemes_are_equal(slips->tokens, at, name))
        at++;
    return at - 1;
}

// Two neighbouring arguments can be confused if they are different variables of one type.
static bool are_alike(const Slips *slips, int start, int comma, int end) {
    const Lexemes *tokens = slips->tokens;
    int one = start + 1, other = comma + 1;
    if (comma != one + 1 || end != other + 1 || !lexeme_has_kind(tokens, one, LEXEME_NAME) ||
        !lexeme_has_kind(tokens, other, LEXEME_NAME) || lexemes_are_equal(tokens, one, other))
        return false;
    int type = declared_type(slips, one), other_type = declared_type(slips, other);
    return lexemes_are_equal(tokens, type, other_type) &&
           lexeme_is(tokens, type - 2, "const") == lexeme_is(tokens, other_type - 2, "const");
}

// So can the first two of a launch, a dim3 or a copy.
static void swap_arguments(Slips *slips, int at) {
    const Lexemes *tokens = slips->tokens;
    bool is_launch = lexeme_is(tokens, at, "<<<");
    if (!is_launch && !is_call(tokens, at))
        return;
    int open = is_launch ? at : at + 1;
    bool first_two = is_launch || lexeme_is(tokens, at - 1, "dim3") ||
                     lexeme_is(tokens, at, "dim3 cudaMemcpy cudaMemcpyAsync memcpy");
    int start = open, comma = lexemes_find_after(tokens, open + 1, ",");
    while (lexeme_is(tokens, comma, ",")) {
        int end = lexemes_find_after(tokens, comma + 1, ",");
        char *one = lexemes_text(tokens, start + 1, comma - 1);
        char *other = lexemes_text(tokens, comma + 1, end - 1);
        if (strcmp(one, other) != 0 &&
            ((first_two && start == open) || are_alike(slips, start, comma, end)))
            slips_replace(slips, is_launch ? SLIP_LAUNCH : SLIP_SWAP, start + 1, end - 1, "%s, %s",
                          other, one);
        free(other);
        free(one);
        start = comma;
        comma = end;
    }
}

// n * sizeof(float) becomes n.
static void drop_sizeof(Slips *slips, int at) {
    const Lexemes *tokens = slips->tokens;
    if (!lexeme_is(tokens, at, "*") || !lexeme_is(tokens, at + 1, "sizeof"))
        return;
    int last = lexeme_is(tokens, at + 2, "(")   ? lexeme_partner(tokens, at + 2)
               : lexeme_is(tokens, at + 2, "*") ? at + 3
                                                : at + 2;
    slips_remove(slips, SLIP_SIZE, at, last);
}

// In a variable or a cast. A pointer's type is left alone, and so is a loop's counter, which no
// case can take past the range of an int.
static void narrow_type(Slips *slips, int at) {
    const Lexemes *tokens = slips->tokens;
    int last = lexeme_is(tokens, at + 1, "long") ? at + 1 : at;
    if (!lexeme_is(tokens, at, "long size_t int64_t uint64_t double") ||
        lexeme_is(tokens, at - 1, "long") || lexeme_is(tokens, last + 1, "*") ||
        lexeme_is(tokens, at - 2, "for sizeof"))
        return;
    slips_replace(slips, SLIP_TYPE, at, last, lexeme_is(tokens, at, "double") ? "float" : "int");
}

void code_slips_find(Slips *slips, int at) {
    static void (*const operators[])(Slips *, int) = {
        change_comparison, stop_one_short, drop_one,   drop_if,     drop_operand,
        drop_conditional,  drop_clamp,     drop_call,  drop_atomic, ignore_error,
        swap_arguments,    drop_sizeof,    narrow_type};
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        operators[i](slips, at);
}
