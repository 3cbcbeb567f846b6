// The parts of mutation testing that grade nothing: the lexer, the slips, names and records.
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/random.h"
#include "grader/engine/mutation/harmless.h"
#include "grader/engine/mutation/lexer.h"
#include "grader/engine/mutation/mutant.h"

enum { ROUNDS = 500, MOST_PIECES = 60 };

#define PICK(random, array) (array)[random_between(random, 0, COUNT_OF(array) - 1)]

static const char *const spellings[] = {"i",        "n_2",       "if",
                                        "else",     "for",       "return",
                                        "long",     "sizeof",    "min",
                                        "cudaFree", "atomicAdd", "pragma",
                                        "omp",      "0",         "1",
                                        ".5f",      "1e-3",      "0x1p+4",
                                        "1'000",    "<",         "<=",
                                        "<<",       "<<<",       ">>>",
                                        ">",        "->",        "&&",
                                        "||",       "+",         "-",
                                        "*",        "/",         "=",
                                        "?",        ":",         ";",
                                        ",",        "(",         ")",
                                        "(",        ")",         "[",
                                        "]",        "{",         "}",
                                        "#",        "\"a < b\"", "\"\\\" // \"",
                                        "'\"'",     "'\\''",     "R\"x(\" )\" <)x\""};

static const char *const blanks[] = {
    " ", "\t", "\n", "\r\n", " \\\n", " /* i < n\n\" */", " // it's <\n", " // one \\\n two <\n"};

Test(lexer, finds_the_tokens_that_were_written_whatever_stands_between_them) {
    Random random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        const char *written[MOST_PIECES];
        int count = (int)random_between(&random, 0, MOST_PIECES);
        Text source = {0};
        for (int i = 0; i < count; i++) {
            written[i] = PICK(&random, spellings);
            text_add(&source, "%s%s", written[i], PICK(&random, blanks));
        }
        Lexemes tokens = lexer_split(text_chars(&source));
        cr_assert_eq(tokens.count, count, "%s", text_chars(&source));
        for (int at = 0; at < count; at++) {
            char *found = lexemes_text(&tokens, at, at);
            cr_assert_str_eq(found, written[at]);
            int partner = lexeme_partner(&tokens, at);
            cr_assert(partner == NO_TOKEN || lexeme_partner(&tokens, partner) == at);
            free(found);
        }
        lexer_free(&tokens);
        text_free(&source);
    }
}

Test(lexer, ends_a_directive_at_a_line_end_that_is_not_spliced) {
    Lexemes tokens = lexer_split("\xef\xbb\xbf#define A ( \\\r\n b\r\nf(c) # d");
    cr_assert_eq(lexeme_directive(&tokens, 4), 0);
    cr_assert_eq(lexeme_directive(&tokens, 5), NO_TOKEN);
    cr_assert_eq(lexeme_directive(&tokens, 9), NO_TOKEN);
    cr_assert_eq(tokens.items[5].line, 3);
    cr_assert_eq(lexeme_partner(&tokens, 3), NO_TOKEN);
    cr_assert_eq(lexeme_partner(&tokens, 6), 8);
    lexer_free(&tokens);
}

Test(mutants, of_any_text_have_names_of_their_own) {
    static const char *const scraps[] = {" ",   "\n",  "\n#pragma omp ", "\"", "'", "/*", "\\",
                                         "R\"", "\xff"};
    Random random = {2};
    size_t total = 0;
    for (int round = 0; round < ROUNDS * 4; round++) {
        Text source = {0};
        text_add(&source, "void f(int i) {");
        for (long left = random_between(&random, 0, MOST_PIECES / 3); left > 0; left--)
            text_add(&source, "%s%s", PICK(&random, spellings),
                     random_between(&random, 0, 9) > 0 ? " " : PICK(&random, scraps));
        text_add(&source, "\n}");
        Mutants mutants = mutants_make(source.chars);
        for (size_t i = 0; i < mutants.count; i++) {
            cr_assert_eq(mutants_find(&mutants, mutants.items[i].name), &mutants.items[i]);
            cr_assert_str_neq(mutants.items[i].source, source.chars);
        }
        total += mutants.count;
        mutants_free(&mutants);
        text_free(&source);
    }
    cr_assert_gt(total, ROUNDS / 2);
}

// Each body's mutants of one kind, with "|" after each.
static const struct {
    const char *kind, *body, *mutated;
} slips[] = {
    {"comparison", "x = a < b || a >= 0;", "x = a <= b || a >= 0;|x = a < b || a > 0;|"},
    {"comparison", "x = a < b ? a : b; p->x = a << 1;", ""},
    {"comparison", "puts(\"a < b\"); /* a < b */", ""},
    {"bound", "x = a < b / 2;", "x = a < b / 2 - 1;|"},
    {"bound", "x = (a + b - 1) / b;", "x = (a) / b;|"},
    {"bound", "x = -1;", ""},
    {"guard", "if (a) x = 1;", "x = 1;|"},
    {"guard", "if (a) return; x = 1;", "x = 1;|"},
    {"guard", "if (a) x = 1; else x = 2;", ""},
    {"guard", "x = a && b;", "x = a;|x = b;|"},
    {"guard", "x = a ? p[a] : 0;", "x = p[a];|"},
    {"guard", "x = min(a, b);", "x = (a);|x = (b);|"},
    {"check", "e = cudaFree(p);", "e = (cudaFree(p), cudaSuccess);|"},
    {"check", "if (e == cudaSuccess) g();", "g();|"},
    {"launch", "k<<<a, 32>>>(); e = cudaGetLastError();",
     "k<<<32, a>>>(); e = cudaGetLastError();|k<<<a, 32>>>(); e = cudaSuccess;|"},
    {"barrier", "g(); __syncthreads();", "g();|"},
    {"barrier", "\n#pragma omp single\ng();", "\n#pragma omp single nowait\ng();|"},
    {"barrier", "\n#pragma omp for nowait\ng();", ""},
    {"atomic", "atomicAdd(p, 1);", "(*(p) += 1);|"},
    {"pragma", "\n#pragma omp parallel for\ng();", "\n\ng();|\n#pragma omp parallel\ng();|"},
    {"clause", "\n#pragma omp task shared(a) if (a < b)\ng();",
     "\n#pragma omp task shared(a)\ng();|"},
    {"free", "while (g()) free(p);", "while (g()) {}|"},
    {"clear", "g(); memset(p, 0, 4);", "g();|"},
    {"swap", "g(p, a, b);", "g(p, b, a);|"},
    {"size", "x = a * sizeof *p;", "x = a;|"},
    {"type", "double y = (long long)a;", "float y = (long long)a;|double y = (int)a;|"},
    {"type", "for (long i = 0;;) g((double *)p);", ""},
};

Test(mutants, make_each_kind_of_slip_and_leave_its_near_miss_alone) {
    static const char head[] = "void f(int *p, int a, int b) {";
    for (size_t row = 0; row < COUNT_OF(slips); row++) {
        char *source = text_format("%s%s\n}", head, slips[row].body);
        char *prefix = text_format("f.%s.", slips[row].kind);
        Mutants mutants = mutants_make(source);
        Text found = {0};
        for (size_t i = 0; i < mutants.count; i++) {
            const char *body = mutants.items[i].source + strlen(head);
            body += strspn(body, " ");
            if (text_starts_with(mutants.items[i].name, prefix))
                text_add(&found, "%.*s|", (int)strlen(body) - 2, body);
        }
        cr_expect_str_eq(text_chars(&found), slips[row].mutated, "%s gave %s", slips[row].body,
                         text_chars(&found));
        text_free(&found);
        mutants_free(&mutants);
        free(prefix);
        free(source);
    }
}

Test(mutants, keep_their_names_until_their_statement_changes) {
    Mutants first = mutants_make("int f(int a) {\n    return a > 0;\n}\n");
    Mutants moved =
        mutants_make("// New.\r\nint f(int a) {\r\n\tg();\r\n\treturn a>0; // Too.\r\n}");
    Mutants changed = mutants_make("int f(int a) {\n    return a > 2;\n}\n");
    cr_assert(first.count == 1 && moved.count == 1 && changed.count == 1);
    cr_assert_str_eq(first.items[0].diff, "- return a > 0;\n+ return a >= 0;\n");
    cr_assert_str_eq(moved.items[0].name, first.items[0].name);
    cr_assert_eq(moved.items[0].line, 4);
    cr_assert_str_neq(changed.items[0].name, first.items[0].name);
    mutants_free(&first);
    mutants_free(&moved);
    mutants_free(&changed);
}

// Writes mutants m0, m1 and so on, and sets the number in each one's reason.
static int write_records(Random *random, Text *text, int *reasons) {
    static const char *const ends[] = {"\n", "\r\n", " \t\n"};
    static const char *const asides[] = {"", "# mutant: no", "- reason: no", "+ x", "  more: text"};
    int count = (int)random_between(random, 0, MOST_PIECES), reason = 0;
    text_add(text, "%s", random_between(random, 0, 1) ? "\xef\xbb\xbf" : "");
    for (int i = 0; i < count; i++) {
        reasons[i] = reason;
        text_add(text, "mutant: m%d%s%s\n", i, PICK(random, ends), PICK(random, asides));
        if (i == count - 1 || random_between(random, 0, 1))
            text_add(text, "Reason:\tit is #%d: fine%s", reason++, PICK(random, ends));
    }
    return count;
}

Test(harmless, reads_back_what_was_written_and_survives_a_cut_anywhere) {
    Random random = {3};
    for (int round = 0; round < ROUNDS; round++) {
        int reasons[MOST_PIECES];
        Text text = {0}, error = {0};
        int count = write_records(&random, &text, reasons);
        HarmlessRecords records;
        cr_assert(harmless_parse(text.chars, &records, &error), "%s", text_chars(&error));
        cr_assert_eq(records.count, (size_t)count);
        for (int i = 0; i < count; i++) {
            char *name = text_format("m%d", i),
                 *reason = text_format("it is #%d: fine", reasons[i]);
            cr_assert_eq(harmless_find(&records, name), &records.items[i]);
            cr_assert_str_eq(records.items[i].reason, reason);
            free(reason);
            free(name);
        }
        harmless_free(&records);
        text.chars[random_between(&random, 0, (long)text.length)] = '\0';
        bool good = harmless_parse(text.chars, &records, &error);
        cr_assert_eq(good, error.length == 0);
        for (size_t i = 0; good && i < records.count; i++)
            cr_assert_not_null(records.items[i].reason);
        harmless_free(&records);
        text_free(&error);
        text_free(&text);
    }
}

Test(harmless, names_the_line_of_each_fault) {
    static const char *const faults[][2] = {
        {"\nmutant: a\n- x\n", "line 2: expected a reason"},
        {"mutant: a\nreason: \n", "line 2: the reason is empty"},
        {"reason: fine\n", "line 1: expected a mutant: row"},
        {"mutant: a b\n", "line 1: expected one mutant's name"},
        {"mutant: a\nreason: fine\nmutant: a\n", "line 3: this mutant has a record already"},
        {"mutant: a\nbecause: fine\n", "line 2: expected mutant:, reason:"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        HarmlessRecords records;
        Text error = {0};
        cr_expect(!harmless_parse(faults[i][0], &records, &error));
        cr_expect(text_starts_with(text_chars(&error), faults[i][1]), "%s", text_chars(&error));
        harmless_free(&records);
        text_free(&error);
    }
}
