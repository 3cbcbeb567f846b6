// The report's two kinds of chart, as SVG inside the page.
#pragma once

#include "common/base/text.h"

enum { PLOT_BARS = 11 }; // For 0 to 10 points.

void plot_scores(Text *html, const size_t counts[PLOT_BARS]);

typedef struct {
    const char *student;
    double ratio; // To the reference's time.
    bool is_implausible;
} TimingPoint;

typedef struct {
    const char *chapter;
    bool is_modelled;
    double plain_ratio;
    TimingPoint *points;
    size_t count;
} TimingRow;

// A row for each row that has points, on one logarithmic axis.
void plot_times(Text *html, const TimingRow *rows, size_t count);
