#include "grader/check/wrong_output.h"

#include <stdlib.h>

#include "grader/check/pattern.h"
#include "grader/check/picture.h"

static void fail_wrong_array(Run *run, const Array *array) {
    char *title = run_title(run);
    const char *name = array->slot->name;
    if (array->slot->count == 1)
        case_fail(run, CRITERION_OUTPUT, "wrong-output", "%s: %s is wrong", title, name);
    else
        case_fail(run, CRITERION_OUTPUT, "wrong-output", "%s: %zu of %zu %scells of %s %s wrong",
                  title, array->wrong_count, array->expected_count,
                  array->expected_count < array->slot->count ? "checked " : "", name,
                  array->wrong_count == 1 ? "is" : "are");
    Text *advice = &run->failures[run->failure_count - 1].advice;
    picture_draw(advice, run, array);
    pattern_describe(advice, array);
    if (run->wrong_advice.length > 0)
        text_add(advice, "%s\n", run->wrong_advice.chars);
    free(title);
}

void wrong_output_report(Run *run) {
    if (!run->executed)
        run_misuse(run, "it never called case_run");
    for (int i = 0; i < run->call.array_count; i++) {
        if (run->arrays[i].wrong_count > 0) {
            fail_wrong_array(run, &run->arrays[i]);
            return;
        }
    }
}
