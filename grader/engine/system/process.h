// Runs a program that cannot be trusted to end, to stay small or to stop printing.
#pragma once

#include <sys/types.h>

#include "grader/engine/system/launch.h"

// For one wait. Time is counted on the CPU, so that a busy machine fails nobody.
typedef struct {
    double cpu_seconds;
    double idle_seconds; // With every thread asleep.
    double wall_seconds; // The last resort.
    double memory_bytes;
    size_t printed_bytes;
} Limits;

typedef enum {
    PROCESS_REPLIED,    // It is still running.
    PROCESS_EXITED,     // `code` is its exit code.
    PROCESS_SIGNALLED,  // `code` is the signal.
    PROCESS_TIME_LIMIT, // This and those below: we ended it.
    PROCESS_IDLE_LIMIT,
    PROCESS_MEMORY_LIMIT,
    PROCESS_OUTPUT_LIMIT,
    PROCESS_STARVED, // It reached the wall-clock limit without getting its share of the CPU.
} ProcessStatus;

typedef enum { STREAM_OUTPUT, STREAM_ERRORS, STREAM_EVIDENCE, STREAMS } Stream;

typedef struct Process {
    pid_t id;    // 0 once it has ended.
    int control; // Our ends of the descriptors of common/harness/protocol.h.
    int shared;
    int pipes[STREAMS];
    Text streams[STREAMS]; // All that has arrived. The caller may empty them.
    int code;
    bool supervised; // By a launcher.
    // NULL, or a process that works for this one. A wait reads its streams too, and the limits are
    // for the two together. The caller sets this, and ends that process.
    struct Process *helper;
} Process;

// `launcher` may be NULL. If the command cannot start, the first wait gives LAUNCH_FAILED as its
// exit code, with the reason among its errors.
void process_start(Process *process, const Launch *launch, Launcher launcher, void *context);

// Makes a connected pair of sockets, or ends the grader.
void process_make_sockets(int ends[2], int type);

void process_send(const Process *process, const void *message, size_t bytes);

// Waits for a message of this size or, if `reply` is NULL, for the end.
ProcessStatus process_wait(Process *process, const Limits *limits, void *reply, size_t bytes);

// Whether the system stopped it, as a scheduler or a shutdown does. That is no fault of its code.
bool process_was_interrupted(const Process *process, ProcessStatus status);

// Ends it, with all that it started. What it printed stays.
void process_end(Process *process);

// Ends it and frees the streams. Safe on a Process that is all zeros.
void process_free(Process *process);
