#include "tests/engine/answers.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/engine/report/report.h"

static Verdict grade_file_of(const char *source, size_t bytes, bool timed) {
    ChapterFiles chapter;
    Text error = {0};
    cr_assert(catalogue_find(".", "4", &chapter, &error), "%s", text_chars(&error));
    char *folder = folder_make_scratch();
    char *file = text_format("%s/my answer (1).txt", folder);
    cr_assert(file_write(file, source, bytes));
    Verdict verdict = grade(&chapter, file, &(GradeOptions){.seed = 7, .skip_speed = !timed});
    folder_remove(folder);
    free(file);
    free(folder);
    catalogue_free(&chapter);
    return verdict;
}

Verdict grade_source(const char *source, size_t bytes) {
    return grade_file_of(source, bytes, false);
}

static Verdict grade_pi(const char *body, bool timed) {
    char *source = text_format("#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
                               "double integrate_pi(long steps) {\n%s\n"
                               "    double sum = 0;\n"
                               "#pragma omp parallel for reduction(+ : sum)\n"
                               "    for (long i = 0; i < steps; i++)\n"
                               "        sum += 4 / (1 + (i + 0.5) * (i + 0.5) / steps / steps);\n"
                               "    return sum / steps;\n}\n"
                               "float find_largest(const float *values, long n) {\n"
                               "    float largest = values[0];\n"
                               "#pragma omp parallel for reduction(max : largest)\n"
                               "    for (long i = 0; i < n; i++)\n"
                               "        largest = values[i] > largest ? values[i] : largest;\n"
                               "    return largest;\n}\n",
                               body);
    Verdict verdict = grade_file_of(source, strlen(source), timed);
    free(source);
    return verdict;
}

Verdict grade_pi_with(const char *body) {
    return grade_pi(body, false);
}

Verdict grade_and_time_pi_with(const char *body) {
    return grade_pi(body, true);
}

const VerdictFinding *finding_of_kind(const Verdict *verdict, const char *kind) {
    for (size_t i = 0; i < verdict->finding_count; i++)
        if (strcmp(verdict->findings[i].kind, kind) == 0)
            return &verdict->findings[i];
    return NULL;
}

const char *report_of(const Verdict *verdict) {
    static Text report;
    text_free(&report);
    report_write(&report, verdict, false);
    return report.chars;
}
