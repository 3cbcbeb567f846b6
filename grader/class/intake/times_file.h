// A CSV file of students and their times of submission, for a download that has no times.
#pragma once

#include <time.h>

#include "common/base/text.h"

typedef struct {
    char *student; // A login, id, email address or name.
    time_t submitted_at;
    int row;
} SubmissionTime;

typedef struct {
    SubmissionTime *items;
    size_t count;
} SubmissionTimes;

// A row without a time is left out. On failure `error` says why. Either way the caller frees them.
bool times_file_read(const char *path, const char *encoding, SubmissionTimes *times, Text *error);
void times_free(SubmissionTimes *times);
