// When the host and the device's engines are busy, in modelled seconds. Starts as {0}.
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

// Separate stretches of time, in order.
typedef struct {
    TimeInterval *items;
    size_t count;
} IntervalList;

typedef struct {
    double host;
    double free_at[RESOURCE_COUNT];
    IntervalList copying, working; // When any copy engine is busy, and when any engine is.
    double overlap_seconds;        // Of kernels with copies, so far.
} ResourceSchedule;

// Gives the engine work, after all that it has been given before. Returns when that ends.
double resources_schedule(ResourceSchedule *resources, Resource resource, double not_before,
                          double seconds);

// When the host and every engine will have finished.
double resources_end(const ResourceSchedule *resources);

void resources_free(ResourceSchedule *resources);
