// The functions of check.h for a USE_LIMIT case.
#include <stdlib.h>

#include "grader/check/run.h"

bool case_is_sampled(const Run *run) {
    return run->test->use == USE_LIMIT;
}

void case_expect_filled(Run *run, const void *items) {
    const Array *array = run_array(run, items);
    if (array == NULL || !case_is_sampled(run) || run->counts == NULL)
        return;
    char *name = text_format("%s.written_at_most", array->slot->name);
    const Count *written = counts_find(run->counts, name);
    free(name);
    size_t cells = written != NULL ? (size_t)(written->total / (double)array->slot->item_bytes) : 0;
    if (written == NULL || written->total >= (double)call_array_bytes(array->slot))
        return;
    char *title = run_title(run);
    case_fail(run, CRITERION_OUTPUT, "grid-too-small",
              "%s: expected all %zu cells of %s to be written, got at most %zu", title,
              array->slot->count, array->slot->name, cells);
    case_advise(run, "The grid does not cover an array of this size. If you limit the number of "
                     "blocks, the kernel\nneeds a grid-stride loop. Compute the number of blocks "
                     "with integers that cannot overflow:\na float holds only 24 bits exactly.");
    free(title);
}
