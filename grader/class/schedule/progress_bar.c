#include "grader/class/schedule/progress_bar.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/text.h"
#include "grader/engine/system/usage.h"

enum { BAR_WIDTH = 30, SECONDS_BETWEEN_LINES = 20 };

ProgressBar progress_bar_start(size_t total) {
    return (ProgressBar){total, usage_now_seconds(), usage_now_seconds(), isatty(STDERR_FILENO)};
}

static void add_time(Text *line, long seconds) {
    if (seconds >= 3600)
        text_add(line, "%ld h %ld min", seconds / 3600, seconds / 60 % 60);
    else if (seconds >= 60)
        text_add(line, "%ld min %ld s", seconds / 60, seconds % 60);
    else
        text_add(line, "%ld s", seconds);
}

char *progress_bar_line(double done, size_t total, double elapsed_s) {
    Text line = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        text_add(&line, "%s%c", i == 0 ? "[" : "", i + 1 <= done * BAR_WIDTH / total ? '#' : '.');
    text_add(&line, "] %zu/%zu", (size_t)done, total);
    if (done >= total) {
        text_add(&line, " in ");
        add_time(&line, (long)elapsed_s);
    } else if (done > 0) {
        text_add(&line, ", about ");
        add_time(&line, (long)(elapsed_s * (total - done) / done) + 1);
        text_add(&line, " left");
    }
    return text_take(&line);
}

void progress_bar_show(ProgressBar *progress, double done) {
    bool finished = done >= progress->total;
    if (!progress->is_terminal && !finished &&
        usage_now_seconds() < progress->shown_s + SECONDS_BETWEEN_LINES)
        return;
    progress->shown_s = usage_now_seconds();
    char *line = progress_bar_line(done, progress->total, progress->shown_s - progress->started_s);
    if (progress->is_terminal)
        fprintf(stderr, "\r%s\033[K%s", line, finished ? "\n" : "");
    else
        fprintf(stderr, "%s\n", line);
    free(line);
}
