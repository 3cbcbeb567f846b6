// What the runtime announces, and how a check subscribes. The runtime knows nothing else about the
// checks. An event concerns the current task, and its observers run in order of subscription.
#pragma once

#include <stddef.h>

#include "common/openmp/support/code_offset.h"

// Each comment names the fields of OmpEvent that are set.
typedef enum {
    OMP_STEPS_CHARGED,    // steps
    OMP_STEP_SAMPLED,     // code. One step in STEPS_IN_A_SAMPLE.
    OMP_TIME_SLICE_ENDED, // (none)
    OMP_TEAM_BEGAN,       // team
    OMP_TEAM_ENDED,       // team
    OMP_TEAM_SIZE_ASKED,  // code
    OMP_BARRIER_REACHED,  // code
    OMP_BARRIER_IN_TASK,  // code. OpenMP forbids it, so OMP_STOPPING follows.
    OMP_BARRIER_OPENED,   // team
    OMP_LOOP_BEGAN,       // code, loop. Once for the team, and not for `sections`.
    OMP_INVALID_CHUNK,    // code, loop. The chunk size is not positive. OMP_STOPPING follows.
    OMP_CHUNK_TAKEN,      // code. Only for a dynamic or guided schedule.
    OMP_TASK_DEFERRED,    // code
    OMP_LOCK_ENTERED,     // code. Also `critical` and `ordered`.
    OMP_ATOMIC_BEGAN,     // code
    OMP_ATOMIC_READ,      // code. An atomic operation that writes nothing.
    OMP_MEMORY_ALLOCATED, // code, memory
    OMP_MEMORY_REUSED,    // memory. Earlier accesses were to an object that has ceased to exist.
    OMP_DEADLOCKED,       // (none). OMP_STOPPING follows.
    OMP_UNSUPPORTED,      // code, feature. OMP_STOPPING follows.
    OMP_STOPPING,         // (none). An observer may exit with a status of its choice.
    OMP_EVENT_KINDS,
} OmpEventKind;

typedef struct {
    OmpEventKind kind;
    CodeOffset code;
    union {
        uint64_t steps;
        const struct OmpTeam *team;
        const char *feature; // Completes "the program uses ...".
        struct {
            uint64_t iterations, chunk;
        } loop;
        struct {
            uintptr_t start;
            size_t bytes;
        } memory;
    };
} OmpEvent;

typedef void OmpEventHandler(void *observer, const OmpEvent *event);

enum { MOST_OBSERVERS_OF_A_KIND = 4 };

// Starts as {0}.
typedef struct {
    struct {
        OmpEventHandler *handler;
        void *observer;
    } items[OMP_EVENT_KINDS][MOST_OBSERVERS_OF_A_KIND];
    int counts[OMP_EVENT_KINDS];
} OmpObservers;

void events_subscribe(OmpObservers *observers, OmpEventKind kind, OmpEventHandler *handler,
                      void *observer);

static inline void events_announce(const OmpObservers *observers, OmpEvent event) {
    for (int i = 0; i < observers->counts[event.kind]; i++)
        observers->items[event.kind][i].handler(observers->items[event.kind][i].observer, &event);
}

// Ends a program that cannot continue.
_Noreturn void events_stop(const OmpObservers *observers);

// Ends the program because it uses a feature that the probe does not support.
_Noreturn void events_stop_unsupported(const OmpObservers *observers, CodeOffset code,
                                       const char *feature);
