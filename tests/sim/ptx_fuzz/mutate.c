#include "tests/sim/ptx_fuzz/mutate.h"

#include <ctype.h>
#include <string.h>

#include "common/base/memory.h"

typedef struct {
    size_t start, end;
} TextRange;

static const char NUMBERS[] = "0 1 2 3 7 16 31 32 33 64 255 1024 65536 1048575 16777216 -1 -8 "
                              "2147483647 -2147483648 4294967295 0x7fffffffffffffff "
                              "0x8000000000000000 0f7FC00000 0dFFF0000000000000 1e300";
static const char OPERANDS[] = "_ 0 -1 0f3F800000 %tid.x %clock64 %smid %p1 !%p1 %r1 %rd1 %SP "
                               "[%rd1] [%r1+3] [0] {} () {%r1} {%r1,%r1} {%r1,_,1,%rd1} (%r1) "
                               "{%r1,%r1,%r1,%r1,%r1,%r1,%r1,%r1,%r1} %r1|%p1 total [total+2] "
                               "weights rows [rows+-4] vprintf calls _Z5twicei";
static const char MODIFIERS[] =
    ".b8 .b16 .b32 .b64 .b128 .u8 .u16 .u32 .u64 .s8 .s16 .s32 .s64 .f16 .f16x2 .f32 .f64 .pred "
    ".v2 .v4 .v8 .global .shared .local .const .param .volatile .nc .to .hi .lo .wide .cc .sat "
    ".rn .rz .rmi .ftz .approx .sync .uni .all .idx .arrive .red .popc .cas .inc .lt .geu .and";
static const char OPCODES[] =
    "abs activemask add addc and atom bar barrier bfe bfi bfind bra brev brx call clz cnot "
    "copysign cos cvt cvta div dp2a dp4a ex2 exit fence fma isspacep ld lg2 lop3 mad mad24 madc "
    "match max membar min mov mul mul24 nanosleep neg not or popc prmt rcp red redux rem ret rsqrt "
    "sad selp set setp shf shfl shl shr slct sqrt st sub subc tanh testp trap vote xor";

static void replace(Text *text, TextRange range, const char *with, size_t length) {
    Text changed = {0};
    text_add_bytes(&changed, text->chars, range.start);
    text_add_bytes(&changed, with, length);
    text_add_bytes(&changed, text->chars + range.end, text->length - range.end);
    text_free(text);
    *text = changed;
}

// The characters around `at` that are not among `stops`.
static TextRange around(const char *text, size_t at, const char *stops) {
    TextRange range = {at, at + strcspn(text + at, stops)};
    while (range.start > 0 && strchr(stops, text[range.start - 1]) == NULL)
        range.start--;
    return range;
}

static void replace_with_one_of(Text *text, TextRange range, const char *words, Random *random) {
    TextRange word = around(words, random_between(random, 0, strlen(words) - 1), " ");
    replace(text, range, words + word.start, word.end - word.start);
}

static TextRange any_line(const Text *text, Random *random) {
    return around(text->chars, random_between(random, 0, text->length), "\n");
}

// A statement of a function. Debugging data would otherwise take most of the changes.
static TextRange any_statement(const Text *text, Random *random) {
    TextRange line = any_line(text, random);
    for (int tries = 0; tries < 50 && (line.end == 0 || text->chars[line.end - 1] != ';'); tries++)
        line = any_line(text, random);
    return line;
}

static TextRange any_word(const Text *text, TextRange line, Random *random) {
    return around(text->chars, random_between(random, line.start, line.end), " \t\n,;");
}

static void change_byte(Text *text, Random *random) {
    size_t at = random_between(random, 0, text->length - 1);
    text->chars[at] = random_between(random, 1, 255);
}

static void cut_short(Text *text, Random *random) {
    replace(text, (TextRange){random_between(random, 0, text->length), text->length}, "", 0);
}

static void drop_line(Text *text, Random *random) {
    replace(text, any_line(text, random), "", 0);
}

static void copy_statement(Text *text, Random *random) {
    TextRange to = any_statement(text, random), from = any_statement(text, random);
    replace(text, (TextRange){to.end, to.end}, text->chars + from.start, from.end - from.start);
}

static void change_number(Text *text, Random *random) {
    TextRange line =
        random_between(random, 0, 1) ? any_line(text, random) : any_statement(text, random);
    size_t from = random_between(random, line.start, (line.start + line.end) / 2);
    for (size_t at = from + 1; at < line.end; at++)
        if (isdigit((unsigned char)text->chars[at]) && strchr(" \t[<+", text->chars[at - 1])) {
            TextRange number = {at, at + strcspn(text->chars + at, " \t\n,;]>}")};
            replace_with_one_of(text, number, NUMBERS, random);
            return;
        }
}

static void change_operand(Text *text, Random *random) {
    TextRange line = any_statement(text, random);
    line.start += (line.end - line.start) / 2;
    replace_with_one_of(text, any_word(text, line, random), OPERANDS, random);
}

static void borrow_word(Text *text, Random *random) {
    TextRange line = any_statement(text, random);
    TextRange from =
        any_word(text, random_between(random, 0, 1) ? line : any_line(text, random), random);
    replace(text, any_word(text, line, random), text->chars + from.start, from.end - from.start);
}

static void drop_operands(Text *text, Random *random) {
    TextRange line = any_statement(text, random);
    size_t from = random_between(random, line.start, line.end);
    from += strcspn(text->chars + from, ", \n");
    if (from < line.end)
        replace(text, (TextRange){from, line.end}, ";", 1);
}

static TextRange first_word(const Text *text, TextRange line) {
    size_t start = line.start + strspn(text->chars + line.start, " \t");
    return (TextRange){start, start + strcspn(text->chars + start, " \t\n;")};
}

static void change_modifier(Text *text, Random *random) {
    TextRange opcode = first_word(text, any_statement(text, random));
    TextRange part =
        around(text->chars, random_between(random, opcode.start, opcode.end), ". \t\n;");
    bool replaces = part.start > opcode.start && random_between(random, 0, 2) > 0;
    replace_with_one_of(text, (TextRange){replaces ? part.start - 1 : part.end, part.end},
                        MODIFIERS, random);
}

static void change_opcode(Text *text, Random *random) {
    TextRange opcode = first_word(text, any_statement(text, random));
    replace_with_one_of(text, around(text->chars, opcode.start, ". \t\n;"), OPCODES, random);
}

void mutate_ptx(Text *ptx, Random *random) {
    static void (*const kinds[])(Text *, Random *) = {
        change_byte,   cut_short,     drop_line,      copy_statement,  change_number,
        change_number, borrow_word,   change_operand, change_operand,  drop_operands,
        change_opcode, change_opcode, copy_statement, change_modifier, change_modifier,
    };
    int changes = random_between(random, 0, 2) > 0 ? 1 : random_between(random, 2, 4);
    for (; changes > 0 && ptx->length > 0; changes--)
        kinds[random_between(random, 0, COUNT_OF(kinds) - 1)](ptx, random);
}
