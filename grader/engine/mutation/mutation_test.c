#include "grader/engine/mutation/mutation_test.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/engine/grade.h"
#include "grader/engine/mutation/same_code.h"

bool mutation_test_open(MutationTest *test, const ChapterFiles *chapter, Text *error) {
    // Speed on a CPU is left out, because the result would depend on the machine's load.
    *test = (MutationTest){.chapter = chapter,
                           .options = {.seed = MUTATION_SEED,
                                       .device = "sim",
                                       .skip_speed = !chapter->cuda,
                                       .run_skeleton = true},
                           .reference = file_read(chapter->solution, SOURCE_LIMIT_BYTES, NULL)};
    if (test->reference == NULL) {
        text_add(error, "cannot read %s: %s", chapter->solution, strerror(errno));
        return false;
    }
    test->mutants = mutants_make(test->reference);
    return harmless_read(chapter, &test->records, error);
}

void mutation_test_close(MutationTest *test) {
    free(test->reference);
    mutants_free(&test->mutants);
    harmless_free(&test->records);
}

static const VerdictFinding *first_finding(const Verdict *verdict) {
    for (size_t i = 0; i < verdict->finding_count; i++) {
        const VerdictFinding *finding = &verdict->findings[i];
        if (verdict->abandoned ? strcmp(finding->kind, "not-graded") == 0
                               : finding->severity != SEVERITY_NOTE)
            return finding;
    }
    return verdict->finding_count > 0 ? &verdict->findings[0] : NULL;
}

static MutantOutcome outcome_of(const Verdict *verdict, Text *detail) {
    if (verdict_finished(verdict))
        return MUTANT_SURVIVED;
    const VerdictFinding *finding = first_finding(verdict);
    if (finding != NULL)
        text_add(detail, "%s: %s", finding->kind, finding->summary);
    if (verdict->abandoned)
        return verdict->cause == CAUSE_MACHINE ? MUTANT_NOT_GRADED : MUTANT_BROKE_GRADER;
    bool compiles = finding == NULL || strcmp(finding->kind, "compile-error") != 0;
    return compiles ? MUTANT_CAUGHT : MUTANT_INVALID;
}

static MutantOutcome grade_source(const MutationTest *test, const char *source, Text *detail) {
    char *folder = folder_make_scratch();
    char *file = folder != NULL ? text_format("%s/%s", folder, test->chapter->file_name) : NULL;
    MutantOutcome outcome = MUTANT_NOT_GRADED;
    if (file != NULL && file_write(file, source, strlen(source))) {
        Verdict verdict = grade(test->chapter, file, &test->options);
        outcome = outcome_of(&verdict, detail);
        verdict_free(&verdict);
    } else {
        text_add(detail, "no scratch file can be written under TMPDIR: %s", strerror(errno));
    }
    if (folder != NULL)
        folder_remove(folder);
    free(file);
    free(folder);
    return outcome;
}

MutantOutcome mutation_test_grade_reference(const MutationTest *test, Text *detail) {
    return grade_source(test, test->reference, detail);
}

MutantOutcome mutation_test_grade(const MutationTest *test, const Mutant *mutant, Text *detail) {
    MutantOutcome outcome = grade_source(test, mutant->source, detail);
    if (outcome == MUTANT_SURVIVED && harmless_find(&test->records, mutant->name) == NULL &&
        same_code(test->chapter, test->reference, mutant->source))
        return MUTANT_SAME_CODE;
    return outcome;
}

bool mutation_test_accepts(const MutationTest *test, const Mutant *mutant, MutantOutcome outcome) {
    if (harmless_find(&test->records, mutant->name) != NULL)
        return outcome == MUTANT_SURVIVED || outcome == MUTANT_SAME_CODE;
    return outcome == MUTANT_CAUGHT || outcome == MUTANT_INVALID || outcome == MUTANT_SAME_CODE;
}

bool mutation_test_is_stale(const MutationTest *test, const HarmlessRecord *record) {
    return mutants_find(&test->mutants, record->mutant) == NULL;
}
