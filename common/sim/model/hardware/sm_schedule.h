// Deals blocks out to multiprocessors, and works out from their demands how long a launch takes.
#pragma once

#include "common/sim/model/hardware/device_profile.h"

// The parts of a multiprocessor. They work side by side, so the busiest sets the pace.
typedef enum {
    PIPE_ISSUE,
    PIPE_INTEGER,
    PIPE_DOUBLE,
    PIPE_SPECIAL,
    PIPE_MEMORY, // Shared memory and L1.
    PIPE_DISPATCH,
    PIPE_COUNT,
} Pipeline;

typedef struct {
    double *free_at; // For each block that it can hold, in cycles.
    int next;        // The seat that is free first.
    double busy[PIPE_COUNT];
    double load; // Roughly when it could start another block.
} Multiprocessor;

typedef struct {
    Multiprocessor *multiprocessors;
    int multiprocessor_count, slot_count;
    double *slot_free_at;
} SmSchedule;

typedef struct {
    int multiprocessor, slot;
    double start;
} SmSlot;

SmSchedule sm_schedule_new(int multiprocessors, int resident_blocks);
void sm_schedule_free(SmSchedule *schedule);

// The place that comes free first.
SmSlot sm_schedule_start_block(SmSchedule *schedule);
// `path_cycles` is how long the block would take with the device to itself and no queues.
void sm_schedule_end_block(SmSchedule *schedule, SmSlot slot, double path_cycles,
                           const double busy[PIPE_COUNT]);

// How long the launch would take if only latency counted.
double sm_schedule_latency_cycles(const SmSchedule *schedule);

// How long it takes, given the cycles that the busiest shared part of the device needs.
double sm_schedule_cycles(const SmSchedule *schedule, double memory_cycles);
