// OpenMP's internal control variables, which the OMP_ variables and omp_set_ functions change.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The probe reports this many cores on every machine, so that every machine gives the same result.
enum { REPORTED_CORES = 4, MOST_ACTIVE_LEVELS = 255 };

// The numbers are those of omp_sched_t.
typedef enum {
    SCHEDULE_RUNTIME,
    SCHEDULE_STATIC,
    SCHEDULE_DYNAMIC,
    SCHEDULE_GUIDED,
    SCHEDULE_AUTO,
} LoopScheduleKind;

enum { SCHEDULE_KIND_MASK = 7 }; // Removes the `monotonic` modifier.

typedef struct {
    LoopScheduleKind kind;
    uint64_t chunk; // 0 for the default.
} LoopSchedule;

typedef struct {
    int team_size;         // Unless a clause or omp_set_num_threads asks for another.
    int active_levels;     // How many teams of two or more threads may be nested.
    LoopSchedule schedule; // For schedule(runtime).
    bool dynamic_teams;    // Stored for omp_get_dynamic, and otherwise ignored.
    bool cancellation;
} OmpSettings;

OmpSettings settings_from_environment(void);
