// When the host and the device's resources are busy, in modelled seconds. The resources are the
// multiprocessors, taken together, and the copy engine for each direction. Initialise it to {0}.
#pragma once

#include <stddef.h>

typedef enum {
    RESOURCE_COMPUTE,
    RESOURCE_COPY_TO_DEVICE,
    RESOURCE_COPY_TO_HOST,
    RESOURCE_COUNT
} Resource;

typedef struct {
    double start, end;
} TimeInterval;

// Intervals that do not overlap, sorted by time.
typedef struct {
    TimeInterval *items;
    size_t count;
} IntervalList;

typedef struct {
    double host;
    double free_at[RESOURCE_COUNT];
    IntervalList copying, working; // When a copy is running, and when anything is.
    double overlap_seconds;        // Of kernels with copies, so far.
} ResourceSchedule;

// Schedules work on the resource, after all its earlier work. Returns the time at which it ends.
double resources_schedule(ResourceSchedule *resources, Resource resource, double not_before,
                          double seconds);

// The time at which the host and every resource will have finished.
double resources_end(const ResourceSchedule *resources);

void resources_free(ResourceSchedule *resources);
