// The scores that autograding platforms read: Gradescope's results.json and Autolab's last line.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

// One chapter's result on Gradescope, in the course's points.
typedef struct {
    char *name;
    double score;
    double max_score;
    bool passed;
    char *output;
} GradescopeTest;

// Replaces the file in one step. `message` is shown above the tests. On failure see errno.
bool gradescope_results_save(const char *path, const char *message, const GradescopeTest *tests,
                             size_t count);

// Looks in Gradescope's submission_metadata.json for the latest earlier submission that has a test
// with this name, and copies that test's scores. Returns false if there is none.
bool gradescope_find_earlier(const char *metadata_path, const char *name, GradescopeTest *test);

void autolab_print_score(const char *chapter, double points, FILE *file);
