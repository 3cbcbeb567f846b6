// The counts that an observer reported for one case, by name and by the learner's line.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char name[96];
    double total;
    double largest_share;
    int line; // That had the largest share, or 0.
} Count;

// Starts as {0}.
typedef struct {
    Count *items;
    size_t count;
} Counts;

// `line` is 0 for what no line of the learner's file did.
void counts_add(Counts *counts, const char *name, double value, int line);
const Count *counts_find(const Counts *counts, const char *name);
// 0 if there is no count of this name.
double counts_total(const Counts *counts, const char *name);
void counts_free(Counts *counts);
