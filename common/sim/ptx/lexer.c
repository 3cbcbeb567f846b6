#include "common/sim/ptx/lexer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TOKEN_MAX_BYTES = 1 << 16 };

void scanner_fail(Scanner *scanner, const char *format, ...) {
    PtxError *error = scanner->error;
    error->ptx_line = scanner->line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    // The message quotes damaged text, and may be shown in a terminal.
    for (char *at = error->message; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    longjmp(scanner->give_up, 1);
}

void scanner_fail_expecting(Scanner *scanner, const char *what) {
    if (scanner->kind == TOKEN_END)
        scanner_fail(scanner, "expected %s, but the text ends", what);
    scanner_fail(scanner, "expected %s, but found `%.60s`", what, scanner->token.chars);
}

static void skip_block_comment(Scanner *scanner) {
    for (scanner->next += 2; strncmp(scanner->next, "*/", 2) != 0; scanner->next++) {
        if (*scanner->next == '\0')
            scanner_fail(scanner, "a comment never ends");
        scanner->line += *scanner->next == '\n';
    }
    scanner->next += 2;
}

static void skip_blanks(Scanner *scanner) {
    for (;;) {
        const char *at = scanner->next;
        if (isspace((unsigned char)*at)) {
            scanner->line += *at == '\n';
            scanner->next++;
        } else if (at[0] == '/' && at[1] == '/') {
            scanner->next += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            skip_block_comment(scanner);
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
        if (takes_dots && at[0] == ':' && at[1] == ':')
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
static char take_escape(Scanner *scanner) {
    const char *at = scanner->next;
    if (strspn(at, "01234567") >= 3) {
        scanner->next += 3;
        return (at[0] - '0') * 64 + (at[1] - '0') * 8 + (at[2] - '0');
    }
    if (*at == '\0' || *at == '\n')
        scanner_fail(scanner, "a string never ends");
    scanner->next++;
    return *at == 'n' ? '\n' : *at == 't' ? '\t' : *at;
}

static void scan_string(Scanner *scanner) {
    scanner->kind = TOKEN_STRING;
    for (scanner->next++; *scanner->next != '"';) {
        if (*scanner->next == '\0' || *scanner->next == '\n')
            scanner_fail(scanner, "a string never ends");
        char c = *scanner->next++;
        if (c == '\\')
            c = take_escape(scanner);
        text_add_bytes(&scanner->token, &c, 1);
    }
    scanner->next++;
}

static void take_token(Scanner *scanner, TokenKind kind, const char *end) {
    scanner->kind = kind;
    text_add_bytes(&scanner->token, scanner->next, end - scanner->next);
    scanner->next = end;
}

void scanner_advance(Scanner *scanner) {
    skip_blanks(scanner);
    const char *at = scanner->next;
    scanner->token.length = 0;
    text_add_bytes(&scanner->token, "", 0);
    if (*at == '\0')
        scanner->kind = TOKEN_END;
    else if (*at == '"')
        scan_string(scanner);
    else if (is_letter(*at) || *at == '%')
        take_token(scanner, TOKEN_WORD, end_of_word(at, true));
    else if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        take_token(scanner, TOKEN_NUMBER, end_of_number(at));
    else if (*at == '.')
        take_token(scanner, TOKEN_DIRECTIVE, end_of_word(at, false));
    else if (strchr(",;:()[]{}<>+-~!|@=", *at))
        take_token(scanner, TOKEN_MARK, at + 1);
    else
        scanner_fail(scanner, "unexpected character `%c` (byte 0x%02x)", *at, (unsigned char)*at);
    if (scanner->token.length > TOKEN_MAX_BYTES)
        scanner_fail(scanner, "a name or a string is longer than %d bytes", TOKEN_MAX_BYTES);
}

bool scanner_is(const Scanner *scanner, const char *text) {
    return scanner->kind != TOKEN_STRING && strcmp(scanner->token.chars, text) == 0;
}

bool scanner_accept(Scanner *scanner, const char *text) {
    bool is_there = scanner_is(scanner, text);
    if (is_there)
        scanner_advance(scanner);
    return is_there;
}

void scanner_expect(Scanner *scanner, const char *text) {
    if (scanner_accept(scanner, text))
        return;
    char quoted[40];
    snprintf(quoted, sizeof quoted, "`%s`", text);
    scanner_fail_expecting(scanner, quoted);
}

// The program that we are linked into may have chosen a locale with a decimal comma.
static uint64_t bits_of_decimal(const char *text, char **end) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double value = strtod_l(text, end, plain);
    freelocale(plain);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// number = 0f HEX*8 | 0d HEX*16 | decimal fraction | (0x HEX | 0b BINARY | 0 OCTAL | DECIMAL) U?
static PtxOperand parse_number(Scanner *scanner) {
    const char *text = scanner->token.chars;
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
        scanner_fail(scanner, "`%.60s` is not a number that PTX can hold", text);
    return number;
}

PtxOperand scanner_take_number(Scanner *scanner) {
    bool is_negative = scanner_accept(scanner, "-");
    bool is_inverted = scanner_accept(scanner, "~");
    if (scanner->kind != TOKEN_NUMBER)
        scanner_fail_expecting(scanner, "a number");
    PtxOperand number = parse_number(scanner);
    if (is_inverted && number.kind != OPERAND_INTEGER)
        scanner_fail_expecting(scanner, "an integer");
    scanner_advance(scanner);
    if (is_inverted)
        number.value = ~number.value;
    if (is_negative && number.kind == OPERAND_INTEGER)
        number.value = -number.value;
    else if (is_negative)
        number.value ^= UINT64_C(1) << (number.kind == OPERAND_FLOAT ? 31 : 63);
    return number;
}

uint64_t scanner_take_count(Scanner *scanner, const char *what, uint64_t most) {
    if (scanner->kind != TOKEN_NUMBER)
        scanner_fail_expecting(scanner, what);
    PtxOperand number = parse_number(scanner);
    if (number.kind != OPERAND_INTEGER || number.value > most)
        scanner_fail(scanner, "%s must be a whole number up to %" PRIu64 ", not %.40s", what, most,
                     scanner->token.chars);
    scanner_advance(scanner);
    return number.value;
}
