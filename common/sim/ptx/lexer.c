#include "common/sim/ptx/lexer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TOKEN_MAX_BYTES = 1 << 16 };

void lexer_fail(PtxLexer *lexer, const char *format, ...) {
    PtxError *error = lexer->error;
    error->ptx_line = lexer->line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    // The message quotes untrusted text and may be shown in a terminal, so keep only printable
    // ASCII.
    for (char *at = error->message; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    longjmp(lexer->on_error, 1);
}

void lexer_fail_expecting(PtxLexer *lexer, const char *what) {
    if (lexer->kind == TOKEN_END)
        lexer_fail(lexer, "expected %s, got the end of the text", what);
    lexer_fail(lexer, "expected %s, got `%.60s`", what, lexer->token.chars);
}

static void skip_block_comment(PtxLexer *lexer) {
    for (lexer->next += 2; strncmp(lexer->next, "*/", 2) != 0; lexer->next++) {
        if (*lexer->next == '\0')
            lexer_fail(lexer, "a comment never ends");
        lexer->line += *lexer->next == '\n';
    }
    lexer->next += 2;
}

static void skip_blanks(PtxLexer *lexer) {
    for (;;) {
        const char *at = lexer->next;
        if (isspace((unsigned char)*at)) {
            lexer->line += *at == '\n';
            lexer->next++;
        } else if (at[0] == '/' && at[1] == '/') {
            lexer->next += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            skip_block_comment(lexer);
        } else {
            return;
        }
    }
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// Modifiers may have a double colon in them: ld.global.L1::no_allocate.u32.
static const char *end_of_word(const char *at, bool takes_dots) {
    for (at++;; at++) {
        if (at[0] == ':' && at[1] == ':')
            at++;
        else if (!is_letter(*at) && !is_digit(*at) && !(takes_dots && *at == '.'))
            return at;
    }
}

static const char *end_of_number(const char *start) {
    const char *end = end_of_word(start, true);
    bool is_decimal = start + strspn(start, "0123456789.") == end - 1;
    if (is_decimal && (end[-1] == 'e' || end[-1] == 'E') && (*end == '+' || *end == '-'))
        return end_of_word(end, false);
    return end;
}

// nvcc writes the bytes of a path that are not ASCII as three octal digits.
static char take_escape(PtxLexer *lexer) {
    const char *at = lexer->next;
    if (strspn(at, "01234567") >= 3) {
        lexer->next += 3;
        return (at[0] - '0') * 64 + (at[1] - '0') * 8 + (at[2] - '0');
    }
    if (*at == '\0' || *at == '\n')
        lexer_fail(lexer, "a string never ends");
    lexer->next++;
    return *at == 'n' ? '\n' : *at == 't' ? '\t' : *at;
}

static void scan_string(PtxLexer *lexer) {
    lexer->kind = TOKEN_STRING;
    for (lexer->next++; *lexer->next != '"';) {
        if (*lexer->next == '\0' || *lexer->next == '\n')
            lexer_fail(lexer, "a string never ends");
        char c = *lexer->next++;
        if (c == '\\')
            c = take_escape(lexer);
        text_add_bytes(&lexer->token, &c, 1);
    }
    lexer->next++;
}

static void take_token(PtxLexer *lexer, PtxTokenKind kind, const char *end) {
    lexer->kind = kind;
    text_add_bytes(&lexer->token, lexer->next, end - lexer->next);
    lexer->next = end;
}

void lexer_advance(PtxLexer *lexer) {
    skip_blanks(lexer);
    const char *at = lexer->next;
    lexer->token.length = 0;
    text_add_bytes(&lexer->token, "", 0);
    if (*at == '\0')
        lexer->kind = TOKEN_END;
    else if (*at == '"')
        scan_string(lexer);
    else if (is_letter(*at) || *at == '%')
        take_token(lexer, TOKEN_WORD, end_of_word(at, true));
    else if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        take_token(lexer, TOKEN_NUMBER, end_of_number(at));
    else if (*at == '.')
        take_token(lexer, TOKEN_DIRECTIVE, end_of_word(at, false));
    else if (strchr(",;:()[]{}<>+-~!|@=", *at))
        take_token(lexer, TOKEN_PUNCTUATION, at + 1);
    else
        lexer_fail(lexer, "unexpected character `%c` (byte 0x%02x)", *at, (unsigned char)*at);
    if (lexer->token.length > TOKEN_MAX_BYTES)
        lexer_fail(lexer, "a name or a string is longer than %d bytes", TOKEN_MAX_BYTES);
}

bool lexer_is(const PtxLexer *lexer, const char *text) {
    return lexer->kind != TOKEN_STRING && strcmp(lexer->token.chars, text) == 0;
}

bool lexer_accept(PtxLexer *lexer, const char *text) {
    bool is_there = lexer_is(lexer, text);
    if (is_there)
        lexer_advance(lexer);
    return is_there;
}

void lexer_expect(PtxLexer *lexer, const char *text) {
    if (lexer_accept(lexer, text))
        return;
    char quoted[40];
    snprintf(quoted, sizeof quoted, "`%s`", text);
    lexer_fail_expecting(lexer, quoted);
}

// Uses the "C" locale, because the process may have chosen one with a decimal comma.
static uint64_t bits_of_decimal(const char *text, char **end) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double value = strtod_l(text, end, plain);
    freelocale(plain);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// number = 0f HEX*8 | 0d HEX*16 | decimal fraction | (0x HEX | 0b BINARY | 0 OCTAL | DECIMAL) U?
static PtxOperand parse_number(PtxLexer *lexer) {
    const char *text = lexer->token.chars;
    int prefix = text[0] == '0' ? text[1] | 0x20 : 0;
    PtxOperand number = {.kind = OPERAND_INTEGER};
    char *end;
    errno = 0;
    if (prefix == 'f' || prefix == 'd') {
        number.kind = prefix == 'f' ? OPERAND_FLOAT : OPERAND_DOUBLE;
        number.value = strtoull(text + 2, &end, 16);
        if (end - text != (prefix == 'f' ? 10 : 18))
            errno = EINVAL;
    } else if (prefix != 'x' && strpbrk(text, ".eE")) {
        number.kind = OPERAND_DOUBLE;
        number.value = bits_of_decimal(text, &end);
    } else {
        number.value = prefix == 'b' ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0);
        end += *end == 'U';
    }
    if (errno != 0 || *end != '\0')
        lexer_fail(lexer, "`%.60s` is not a number that PTX can hold", text);
    return number;
}

PtxOperand lexer_take_number(PtxLexer *lexer) {
    bool is_negative = lexer_accept(lexer, "-");
    bool is_inverted = lexer_accept(lexer, "~");
    if (lexer->kind != TOKEN_NUMBER)
        lexer_fail_expecting(lexer, "a number");
    PtxOperand number = parse_number(lexer);
    if (is_inverted && number.kind != OPERAND_INTEGER)
        lexer_fail_expecting(lexer, "an integer");
    lexer_advance(lexer);
    if (is_inverted)
        number.value = ~number.value;
    if (is_negative && number.kind == OPERAND_INTEGER)
        number.value = -number.value;
    else if (is_negative)
        number.value ^= UINT64_C(1) << (number.kind == OPERAND_FLOAT ? 31 : 63);
    return number;
}

uint64_t lexer_take_count(PtxLexer *lexer, const char *what, uint64_t limit) {
    if (lexer->kind != TOKEN_NUMBER)
        lexer_fail_expecting(lexer, what);
    PtxOperand number = parse_number(lexer);
    if (number.kind != OPERAND_INTEGER || number.value > limit)
        lexer_fail(lexer, "%s: expected a whole number up to %" PRIu64 ", got %.40s", what, limit,
                   lexer->token.chars);
    lexer_advance(lexer);
    return number.value;
}
