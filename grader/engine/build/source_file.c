#include "grader/engine/build/source_file.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"

static bool refuse(Grading *grading, const char *kind, int line, const char *summary,
                   const char *advice) {
    Finding finding = {.kind = kind, .line = line, .summary = summary, .advice = advice};
    verdict_add(grading->verdict, CRITERION_OUTPUT, &finding);
    return false;
}

// An editor may change line endings and indentation, or add a byte-order mark, just by saving.
static bool same_but_for_spacing(const char *a, const char *b) {
    for (a += text_starts_with(a, "\xef\xbb\xbf") ? 3 : 0;; a++, b++) {
        while (isspace((unsigned char)*a))
            a++;
        while (isspace((unsigned char)*b))
            b++;
        if (*a != *b || *a == '\0')
            return *a == *b;
    }
}

static bool is_skeleton(const Grading *grading) {
    char *skeleton = file_read(grading->files->skeleton, SOURCE_LIMIT_BYTES, NULL);
    bool same = skeleton != NULL && same_but_for_spacing(grading->verdict->source, skeleton);
    free(skeleton);
    return same;
}

static bool refuse_build_tests(Grading *grading) {
    static const char *const signs[] = {"__SANITIZE_THREAD__", "__SANITIZE_ADDRESS__",
                                        "__CUDACC_DEBUG__", "__OPTIMIZE__", "__NO_INLINE__"};
    const char *source = grading->verdict->source;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *place = strstr(source, signs[i]);
        int line = 1;
        for (const char *at = source; place != NULL && at < place; at++)
            line += *at == '\n';
        if (place != NULL)
            return refuse(
                grading, "tests-for-checks", line, "the file asks which build it is in",
                "The code that is checked must be the code that is timed. Take this name out.");
    }
    return true;
}

bool source_file_read(Grading *grading, const char *file, size_t *bytes) {
    Verdict *verdict = grading->verdict;
    verdict->source = file_read(file, SOURCE_LIMIT_BYTES, bytes);
    if (verdict->source == NULL && errno == EFBIG)
        return refuse(
            grading, "unreadable", 0, "the file is larger than a megabyte",
            "No answer needs so much. Is this the source, and not a program or an archive?");
    if (verdict->source == NULL) {
        char *summary = text_format("the file cannot be read: %s", strerror(errno));
        refuse(grading, "unreadable", 0, summary,
               "If it is lost, `make reset` brings back the skeleton.");
        free(summary);
        return false;
    }
    if (strlen(verdict->source) != *bytes)
        return refuse(grading, "unreadable", 0, "the file is not plain text: it holds zero bytes",
                      "It may have been saved as UTF-16 (\"Unicode\") or by a word processor. Save "
                      "it as UTF-8.");
    if (text_starts_with(verdict->source, RICH_TEXT_START))
        return refuse(grading, "unreadable", 0, "the file is not plain text: it is rich text (RTF)",
                      "Save it as plain text. In TextEdit that is Format, Make Plain Text.");
    verdict->not_started = is_skeleton(grading) && !grading->options->run_skeleton;
    if (verdict->not_started)
        return refuse(grading, "not-started", 0, "not started", grading->chapter->first_step);
    return refuse_build_tests(grading);
}
