#include <criterion/criterion.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/random.h"
#include "grader/engine/core/catalogue.h"
#include "grader/engine/run/evidence_reader.h"
#include "grader/engine/run/sanitizer.h"
#include "grader/engine/selftest/expectation.h"
#include "grader/engine/system/compiler.h"

static const char records[] = "fault\trace\ta.c\t12\t9\ttwo writes\tFirst.\x1fSecond.\n"
                              "count\tloads\ta.c\t7\t5\ncount\tloads\ta.c\t8\t30\n"
                              "count\tloads\tdriver.c\t3\t100\nstack\t11\t1a2b 3c \n"
                              "end\nfault\tlate\ta.c\t1\t0\tx\ty\n";

static const char overflow[] =
    "mine\n=================\n==1==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x6\n"
    "WRITE of size 4 at 0x6 thread T1\n    #0 0x55 in f._omp_fn.0 /tmp/x/a.c:23\n"
    "0x6 is located 0 bytes to the right of 20-byte region [0x1,0x6)\n";

static const char patch[] =
    "# Why.\r\n\r\nVerdict : Safety\r\nfinding: race\r\nsays: a: b\r\n--- a\r\nverdict: x\n";

Test(evidence, is_read_up_to_its_end) {
    Evidence evidence = evidence_read(records);
    Counts counts = evidence_totals(&evidence, "a.c");
    cr_assert_eq(evidence.finding_count, 1);
    cr_assert_eq(evidence.findings[0].other_line, 9);
    cr_assert_str_eq(evidence.findings[0].advice, "First.\nSecond.");
    cr_assert_eq(counts_find(&counts, "loads")->total, 135);
    cr_assert_eq(counts_find(&counts, "loads")->line, 8);
    cr_assert_eq(evidence.stack.count, 2);
}

Test(sanitizer, names_the_array_and_the_line) {
    Call call = {.array_count = 1, .arrays = {{.name = "out", .item_bytes = 4, .count = 5}}};
    SanitizerReport report;
    cr_assert(sanitizer_read(overflow, "a.c", &call, &report));
    cr_assert_str_eq(report.summary.chars, "a write past the end of out, which holds 5 items");
    cr_assert_eq(report.line, 23);
    cr_assert_eq(report.start, strlen("mine\n"));
    cr_assert_not(sanitizer_read("only mine\n", "a.c", &call, &report));
}

Test(expectation, is_read_as_people_type_it) {
    VerdictExpectation expected;
    Text error = {0};
    cr_assert(expectation_read(patch, &expected, &error), "%s", text_chars(&error));
    cr_assert_eq(expected.fails, CRITERION_SAFETY);
    cr_assert_str_eq(expected.says.items[0], "a: b");
    cr_assert_not(expectation_read("verdict: safty\n", &expected, &error));
    cr_assert(strstr(error.chars, "row 1"));
    cr_assert_not(expectation_read("verdict: output\n", &expected, &error));
}

Test(expectation, not_graded_holds_only_if_safety_was_not_graded) {
    VerdictExpectation expected;
    Text why = {0};
    cr_assert(expectation_read("verdict: not graded\nfinding: unsupported\n", &expected, &why));
    Verdict verdict = {.chapter = "1-a", .file = "a.cu", .device = "", .source = "one\n"};
    verdict_add(&verdict, CRITERION_SAFETY,
                &(Finding){.severity = SEVERITY_NOTE, .kind = "unsupported", .summary = "x"});
    verdict.criteria[CRITERION_SAFETY].outcome = OUTCOME_PASS;
    cr_expect_not(expectation_holds(&expected, &verdict, true, &why));
    verdict.criteria[CRITERION_SAFETY].outcome = OUTCOME_NOT_GRADED;
    cr_expect(expectation_holds(&expected, &verdict, true, &why));
}

Test(expectation, does_not_hold_for_another_verdict_kind_or_line) {
    Verdict verdict = {.chapter = "1-a", .file = "a.c", .device = "", .source = "one\ntwo\n"};
    verdict.criteria[CRITERION_OUTPUT].outcome = OUTCOME_WAITING;
    verdict_add(&verdict, CRITERION_OUTPUT, &(Finding){.kind = "crash", .line = 2, .summary = "x"});
    Text why = {0};
    cr_expect(expectation_holds(
        &(VerdictExpectation){.fails = CRITERION_OUTPUT, .kind = "crash", .line = "two"}, &verdict,
        true, &why));
    cr_expect_not(expectation_holds(
        &(VerdictExpectation){.fails = CRITERION_OUTPUT, .kind = "crash", .line = "one"}, &verdict,
        true, &why));
    cr_expect_not(expectation_holds(
        &(VerdictExpectation){.fails = CRITERION_OUTPUT, .kind = "hang"}, &verdict, true, &why));
    cr_expect_not(expectation_holds(&(VerdictExpectation){.passes = true, .fails = CRITERIA},
                                    &verdict, true, &why));
}

static char *damage(const char *text, Random *random) {
    char *copy = text_copy(text);
    long length = (long)strlen(copy);
    for (int i = 0; i < 4; i++)
        copy[random_between(random, 0, length - 1)] = "\t\n:- 9\xff"[random_between(random, 0, 7)];
    return copy;
}

Test(readers, keep_their_promises_on_damaged_text) {
    Random random = {2026};
    for (int i = 0; i < 5000; i++) {
        char *texts[] = {damage(records, &random), damage(overflow, &random),
                         damage(patch, &random)};
        Evidence evidence = evidence_read(texts[0]);
        bool good = evidence.finding_count <= 2;
        for (size_t j = 0; j < evidence.finding_count; j++)
            good = good && evidence.findings[j].line >= 0 && evidence.findings[j].advice != NULL;
        SanitizerReport report = {0};
        if (sanitizer_read(texts[1], "a.c", NULL, &report))
            good = good && report.start <= strlen(texts[1]) && report.summary.length > 0;
        VerdictExpectation expected;
        Text error = {0};
        good = expectation_read(texts[2], &expected, &error) == (error.length == 0) && good;
        if (!good)
            cr_assert_fail("round %d", i);
        expectation_free(&expected);
        text_free(&error);
        text_free(&report.summary);
        evidence_free(&evidence);
        for (size_t j = 0; j < COUNT_OF(texts); j++)
            free(texts[j]);
    }
}

Test(catalogue, finds_a_chapter_however_it_is_typed) {
    const char *ways[] = {"14",        "014", "vector-add", "Vector_Add", "chapters/14-vector-add/",
                          "vector add"};
    ChapterFiles chapter;
    Text error = {0};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        cr_assert(catalogue_find(".", ways[i], &chapter, &error), "%s", ways[i]);
        cr_assert_str_eq(chapter.file_name, "vector_add.cu");
    }
    cr_assert_not(catalogue_find(".", "4-vector-add", &chapter, &error));
    cr_assert(strstr(error.chars, "there is no chapter"));
}

static const char *const versions[][2] = {
    {"gcc (Debian 12.2.0-14+deb12u1) 12.2.0\nCopyright (C) 2022 Free Software", "gcc 12.2.0"},
    {"gcc (GCC) 15.2.1 20250808 (Red Hat 15.2.1-1)\n", "gcc 15.2.1"},
    {"gcc (Gentoo 14.3.0 (hardened) p8) 14.3.0\n", "gcc 14.3.0"},
    {"Apple clang version 17.0.0 (clang-1700.0.13.5)\n", "clang 17.0.0"},
    {"nvcc: NVIDIA (R) Cuda compiler driver\nCopyright (c) 2005-2025 NVIDIA\n"
     "Cuda compilation tools, release 13.0, V13.0.88\n",
     "nvcc 13.0"}};

Test(compiler, is_named_from_its_version_text) {
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        Compiler compiler = compiler_read_version(versions[i][0]);
        cr_expect_str_eq(compiler.name, versions[i][1]);
        cr_expect_eq(compiler.major, atoi(strchr(versions[i][1], ' ')));
        cr_expect_eq(compiler.is_clang, text_starts_with(versions[i][1], "clang"));
        compiler_free(&compiler);
    }
}

Test(compiler, a_damaged_version_text_gives_a_harmless_name) {
    Random random = {2027};
    for (int i = 0; i < 5000; i++) {
        char *text = damage(versions[i % COUNT_OF(versions)][0], &random);
        Compiler compiler = compiler_read_version(text);
        if (compiler.name[strspn(compiler.name, "acglnv 0123456789.")] != '\0')
            cr_assert_fail("round %d: %s", i, compiler.name);
        compiler_free(&compiler);
        free(text);
    }
}

Test(evidence, a_flood_of_notes_does_not_hide_a_fault) {
    Text records = {0};
    for (int line = 1; line <= 1000; line++)
        text_add(&records, "note\tout-of-memory\tmine.cu\t%d\t0\tsummary\tadvice\n", line);
    text_add(&records, "fault\tleak\tmine.cu\t1\t0\tsummary\tadvice\n");
    Evidence evidence = evidence_read(records.chars);
    cr_assert(evidence_has(&evidence, SEVERITY_FAULT));
    cr_assert_lt(evidence.finding_count, 1000);
    evidence_free(&evidence);
    text_free(&records);
}
