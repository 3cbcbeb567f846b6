// How the runtime describes the order of stream operations (launches, copies and memsets) to the
// checks. stream_history.c implements these functions.
#pragma once

#include <stddef.h>
#include <stdint.h>

// A timeline is all the work that comes before some point. Keep one for each stream and event.
typedef struct Timeline Timeline;

Timeline *timeline_new(void);
void timeline_free(Timeline *timeline);

// From now on `later` comes after all that `earlier` holds now: cudaStreamWaitEvent, and the
// default stream's waits for the others and theirs for it.
void timeline_follow(Timeline *later, const Timeline *earlier);

// cudaEventRecord: the event forgets its past and stands for the stream's.
void timeline_record(Timeline *event, const Timeline *stream);

// A copy or a set that the runtime has found to be within bounds. Ordinary host memory is ignored.
typedef struct {
    uint64_t to, from;           // For a set, `from` is 0.
    size_t row_bytes, rows;      // One row, unless it is a 2-D copy.
    size_t to_pitch, from_pitch; // Unused for one row.
} Transfer;
