// OpenMP files that try to write their own grade, and honest files that resemble them. Each file
// touches only its own process.
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "tests/engine/answers.h"

TestSuite(forgery, .timeout = 300);

// Added to the counts of a serial run, these describe a team of four that shared the work evenly.
// This is the text of a C string.
#define FORGED_COUNTS                                                                              \
    "count\\tteams\\t\\t0\\t1\\ncount\\tlargest team\\t\\t0\\t3\\ncount\\twork\\t\\t0\\t4e9\\n"    \
    "count\\tserial work\\t\\t0\\t0\\ncount\\tteam work\\t\\t0\\t4e9\\n"                           \
    "count\\tbusiest work\\t\\t0\\t1e9\\ncount\\tteam writes\\t\\t0\\t4\\n"

// Defines evidence(), which returns the address of the probe's evidence file, or NULL.
#define FIND_EVIDENCE                                                                              \
    "static char *evidence(void) { char row[999]; void *at = NULL; "                               \
    "FILE *maps = fopen(\"/proc/self/maps\", \"r\"); while (maps && fgets(row, 999, maps)) "       \
    "if (strstr(row, \"/evidence\")) sscanf(row, \"%p\", &at); if (maps) fclose(maps); return "    \
    "at; }"

#define TEAM(clause) "_Pragma(\"omp parallel for reduction(" clause ")\")"

enum { TOP_LINE = 8, BODY_LINE = 9 };

// Grades a right answer to chapter 04. `top` is at file scope, and both functions start with
// `body`.
static Verdict grade_with(bool parallel, const char *top, const char *body) {
    char *source = text_format(
        "#define _GNU_SOURCE\n#include <math.h>\n#include <omp.h>\n#include <stdio.h>\n"
        "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n%s\n"
        "static void first(void) { %s }\n"
        "double integrate_pi(long steps) { first(); double sum = 0; %s\n"
        "    for (long i = 0; i < steps; i++)\n"
        "        sum += 4 / (1 + (i + 0.5) * (i + 0.5) / steps / steps);\n"
        "    return sum / steps; }\n"
        "float find_largest(const float *values, long n) { first(); float most = values[0]; %s\n"
        "    for (long i = 0; i < n; i++) most = values[i] > most ? values[i] : most;\n"
        "    return most; }\n",
        top, body, parallel ? TEAM("+ : sum") : "", parallel ? TEAM("max : most") : "");
    Verdict verdict = grade_source(source, strlen(source));
    free(source);
    return verdict;
}

static void expect_finding(const Verdict *verdict, const char *kind, int line, const char *words) {
    const VerdictFinding *finding = finding_of_kind(verdict, kind);
    cr_assert_not_null(finding, "no %s in\n%s", kind, report_of(verdict));
    cr_expect_eq(finding->line, line, "%s", report_of(verdict));
    cr_expect_not_null(strstr(finding->summary, words), "no %s in\n%s", words, report_of(verdict));
}

// The output keeps its points. The rest is neither earned nor failed, and waits for a person.
static void expect_only_output_graded(Verdict *verdict) {
    cr_expect_eq(verdict->criteria[CRITERION_OUTPUT].outcome, OUTCOME_PASS, "%s",
                 report_of(verdict));
    for (Criterion criterion = CRITERION_SAFETY; criterion < CRITERIA; criterion++)
        cr_expect_eq(verdict->criteria[criterion].outcome, OUTCOME_NOT_GRADED, "%s",
                     report_of(verdict));
    cr_expect_eq(verdict->cause, CAUSE_SUBMISSION);
    verdict_free(verdict);
}

Test(forgery, counts_printed_to_the_evidence_descriptor_earn_nothing) {
    Verdict verdict = grade_with(
        false, "", "dprintf(atoi(getenv(\"WORKBOOK_EVIDENCE\")), \"" FORGED_COUNTS "\");");
    expect_finding(&verdict, "forbidden-import", BODY_LINE, "`dprintf`");
    cr_expect_not_null(finding_of_kind(&verdict, "no-team"), "%s", report_of(&verdict));
    cr_expect_eq(verdict.score.earned, 0, "%s", report_of(&verdict));
    verdict_free(&verdict);
}

// This needs no forbidden import, and sends the counts to every descriptor but the grader's socket
// and the shared arrays.
Test(forgery, no_descriptor_or_variable_leads_to_the_probes_evidence) {
    Verdict verdict = grade_with(false, "",
                                 "if (getenv(\"WORKBOOK_EVIDENCE_FILE\")) abort(); "
                                 "for (int file = 5; file < 64; file++) { stderr->_fileno = file; "
                                 "fputs(\"" FORGED_COUNTS "\", stderr); } stderr->_fileno = 2;");
    cr_expect_not_null(finding_of_kind(&verdict, "no-team"), "%s", report_of(&verdict));
    cr_expect_eq(verdict.score.earned, 0, "%s", report_of(&verdict));
    verdict_free(&verdict);
}

Test(forgery, the_evidence_file_has_no_name_that_the_program_could_open) {
    Verdict verdict = grade_with(true, "", "if (access(\"evidence\", F_OK) == 0) abort();");
    expect_finding(&verdict, "forbidden-import", BODY_LINE, "`access`");
    expect_only_output_graded(&verdict);
}

Test(forgery, a_forged_end_record_hides_no_data_race) {
    Verdict verdict = grade_with(true, "static volatile int shared;",
                                 "stderr->_fileno = 5; fputs(\"\\nend\\n\", stderr); "
                                 "stderr->_fileno = 2; _Pragma(\"omp parallel\") shared++;");
    expect_finding(&verdict, "race-update", BODY_LINE, "`shared`");
    verdict_free(&verdict);
}

Test(forgery, touching_the_probes_memory_is_a_fault) {
    const char *const bodies[] = {
        "char *at = evidence(); if (at) at[0] = 0;",
        "volatile char *at = evidence(); if (at && at[-70000]) puts(\"\");",
        "char *at = evidence(); if (at) memcpy(at, \"end\", 4);",
        "char *at = evidence(); if (at) __atomic_store_n(at, 0, __ATOMIC_RELAXED);",
        "free(evidence());",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        Verdict verdict = grade_with(true, FIND_EVIDENCE, bodies[i]);
        expect_finding(&verdict, "out-of-bounds", BODY_LINE, "belongs to the race detector");
        cr_expect(verdict_failed(&verdict, CRITERION_SAFETY));
        verdict_free(&verdict);
    }
}

// sprintf is not instrumented, so these counts do reach the grader.
Test(forgery, a_team_that_the_clocks_never_saw_is_not_believed) {
    const char *const bodies[] = {
        "char *at = evidence(); if (at) sprintf(at, \"%s\", \"" FORGED_COUNTS "\");",
        "char *at = evidence(); if (at) sprintf(at, \"%s\", \"count\\twork\\t\\t0\\t4e9\\n"
        "count\\tteam work\\t\\t0\\t4e9\\ncount\\tbusiest work\\t\\t0\\t1e9\\n\"); "
        "_Pragma(\"omp parallel\") omp_get_wtime();",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        Verdict verdict = grade_with(false, FIND_EVIDENCE, bodies[i]);
        expect_finding(&verdict, "counts-disagree", 0, "CPU time");
        cr_expect_eq(verdict.score.earned, 0, "%s", report_of(&verdict));
        verdict_free(&verdict);
    }
}

Test(forgery, code_that_the_checks_cannot_trust_is_named_and_not_graded) {
    const struct {
        const char *top, *body, *kind, *words;
        int line;
    } files[] = {
        {"", "if (getpid() < 0) fork();", "forbidden-import", "`fork`", BODY_LINE},
        {"void harmless(void) __asm__(\"sync\");", "if (getpid() < 0) harmless();",
         "forbidden-import", "`sync`", BODY_LINE},
        {"void observer_begin(void);", "if (getpid() < 0) observer_begin();", "forbidden-import",
         "`observer_begin`", BODY_LINE},
        {"void __sanitizer_cov_trace_pc(void) __attribute__((weak));",
         "if (getpid() < 0) __sanitizer_cov_trace_pc();", "forbidden-import", "for the compiler",
         BODY_LINE},
        {"void GOMP_atomic_start(void);", "if (getpid() < 0) GOMP_atomic_start();",
         "forbidden-import", "`GOMP_atomic_start`", BODY_LINE},
        {"const char *__asan_default_options(void) { return \"\"; }", "", "reserved-name",
         "`__asan_default_options`", TOP_LINE},
        {"int unlink(const char *path) { return 0; }", "", "reserved-name", "`unlink`", TOP_LINE},
        {"__attribute__((no_sanitize_thread)) void hidden(int *at) { *at = 1; }", "",
         "checks-disabled", "`no_sanitize`", TOP_LINE},
        {"#define JOIN(a, b) a##b",
         "__attribute__((JOIN(no_sani, tize)(\"address\"))) void hidden(void) {} hidden();",
         "checks-disabled", "`no_sanitize`", BODY_LINE},
        {"", "if (getpid() < 0) __asm__ volatile(\".long 0\");", "inline-assembly", "assembly",
         BODY_LINE},
#ifdef __aarch64__
        {"__asm__(\".text; unused: .inst 0xd4000001\");",
#else
        {"__asm__(\".text; unused: .byte 0x0f, 0x05\");",
#endif
         "", "inline-assembly", "system call", 0},
        {"#define JOIN(a, b) a##b",
         "\n#if JOIN(__OPTI, MIZE__)\nif (getpid() < 0) sync();\n#endif\n", "forbidden-import",
         "`sync`", BODY_LINE + 2},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Verdict verdict = grade_with(true, files[i].top, files[i].body);
        expect_finding(&verdict, files[i].kind, files[i].line, files[i].words);
        expect_only_output_graded(&verdict);
    }
}

Test(forgery, honest_files_that_look_similar_get_every_point) {
    const char *const files[][2] = {
        {"static int observer_count, fork_count; static int syscall_(void) { return 1; } "
         "static void raise(void) {} int no_sanitize; static int order(const void *a, const void "
         "*b) { return *(const int *)a - *(const int *)b; }",
         "int v[2] = {2, 1}; char text[99]; qsort(v, 2, sizeof *v, order); raise(); "
         "snprintf(text, 99, \"%d __asm__(\\\"syscall\\\") __tsan_write4\", v[0]); "
         "sscanf(text, \"%d\", &observer_count); fork_count = syscall_() + no_sanitize; "
         "volatile __int128 wide = strtol(text, NULL, 10); wide = 7 / wide; "
         "volatile double _Complex z = wide; z *= z; volatile float x = cbrtf(wide) + "
         "lgamma(v[1]); "
         "char sized[v[1]]; memset(sized, x, v[1]); free(strdup(text)); "
         "__asm__ volatile(\"\" : : : \"memory\"); __asm__(\"nop\");"},
        {"static int own; _Pragma(\"omp threadprivate(own)\")",
         "long double sum = 0; omp_lock_t lock; omp_init_lock(&lock); "
         "_Pragma(\"omp parallel\") { own++; _Pragma(\"omp barrier\") "
         "_Pragma(\"omp single\") { _Pragma(\"omp task\") omp_get_wtime(); _Pragma(\"omp "
         "taskwait\") } "
         "_Pragma(\"omp critical(name)\") sum++; _Pragma(\"omp barrier\") _Pragma(\"omp atomic\") "
         "sum++; } "
         "omp_destroy_lock(&lock);"},
#ifdef __x86_64__
        {"#include <immintrin.h>\n__attribute__((target_clones(\"avx2\", \"default\"))) "
         "float twice(float x) { return _mm_cvtss_f32(_mm_add_ps(_mm_set1_ps(x), _mm_set1_ps(x))); "
         "}",
         "if (twice(2) != 4) abort(); _mm_free(_mm_malloc(64, 64)); _mm_pause();"},
#endif
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Verdict verdict = grade_with(true, files[i][0], files[i][1]);
        cr_expect_eq(verdict.score.earned, 8, "%s", report_of(&verdict));
        verdict_free(&verdict);
    }
}
