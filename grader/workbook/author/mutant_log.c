#include "grader/workbook/author/mutant_log.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/ini.h"
#include "common/base/memory.h"

static const char *const outcome_words[MUTANT_OUTCOMES] = {
    [MUTANT_CAUGHT] = "caught",         [MUTANT_INVALID] = "invalid",
    [MUTANT_SAME_CODE] = "same-code",   [MUTANT_SURVIVED] = "survived",
    [MUTANT_NOT_GRADED] = "not-graded", [MUTANT_BROKE_GRADER] = "broke-grader"};

static char *log_path(const MutationTest *test) {
    return text_format("%s/mutants.ini", test->chapter->cache);
}

static MutantOutcome stored_outcome(const Ini *log, const char *mutant) {
    for (size_t i = 0; i < log->count; i++) {
        const IniSetting *row = &log->settings[i];
        if (row->value == NULL || strcmp(row->key, mutant) != 0)
            continue;
        for (MutantOutcome outcome = 0; outcome < MUTANT_OUTCOMES; outcome++)
            if (strcmp(row->value, outcome_words[outcome]) == 0)
                return outcome;
    }
    return MUTANT_NOT_GRADED;
}

MutantOutcome *mutant_log_read(const MutationTest *test) {
    char *path = log_path(test);
    char *text = file_read(path, SOURCE_LIMIT_BYTES, NULL);
    Ini log = ini_parse(text != NULL ? text : "");
    MutantOutcome *outcomes = memory_new(test->mutants.count + 1, sizeof *outcomes);
    for (size_t i = 0; i < test->mutants.count; i++)
        outcomes[i] = stored_outcome(&log, test->mutants.items[i].name);
    ini_free(&log);
    free(text);
    free(path);
    return outcomes;
}

void mutant_log_write(const MutationTest *test, const MutantOutcome *outcomes) {
    Text log = {0};
    for (size_t i = 0; i < test->mutants.count; i++)
        text_add(&log, "%s = %s\n", test->mutants.items[i].name, outcome_words[outcomes[i]]);
    char *path = log_path(test);
    file_write(path, text_chars(&log), log.length);
    free(path);
    text_free(&log);
}
