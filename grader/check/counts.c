#include "grader/check/counts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

enum { MOST_NAMES = 4096 }; // Counts come from the learner's process, which could send any number.

const Count *counts_find(const Counts *counts, const char *name) {
    for (size_t i = 0; i < counts->count; i++)
        if (strcmp(counts->items[i].name, name) == 0)
            return &counts->items[i];
    return NULL;
}

double counts_total(const Counts *counts, const char *name) {
    const Count *count = counts_find(counts, name);
    return count != NULL ? count->total : 0;
}

void counts_add(Counts *counts, const char *name, double value, int line) {
    Count *count = (Count *)counts_find(counts, name);
    if (count == NULL && counts->count == MOST_NAMES)
        return;
    if (count == NULL) {
        counts->items = memory_grow(counts->items, counts->count, sizeof *counts->items);
        count = &counts->items[counts->count++];
        snprintf(count->name, sizeof count->name, "%s", name);
    }
    count->total += value;
    if (line > 0 && value > count->largest_share) {
        count->largest_share = value;
        count->line = line;
    }
}

void counts_free(Counts *counts) {
    free(counts->items);
    *counts = (Counts){0};
}
