// A progress bar with the time left, on standard error. Where that is not a terminal, it prints a
// line now and then instead.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t total;
    double started_s;
    double shown_s;
    bool is_terminal;
} ProgressBar;

ProgressBar progress_bar_start(size_t total);
// `done` may count a part of a job as a fraction. The bar ends when it reaches the total.
void progress_bar_show(ProgressBar *progress, double done);

// The line itself. The caller frees it.
char *progress_bar_line(double done, size_t total, double elapsed_s);
