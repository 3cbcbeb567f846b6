// What passes between the grader and the supervisor, the small program that monitors one launch.
//
// They share a socket. Each byte sent to the supervisor is a signal to pass on to the program. When
// the socket closes, for whatever reason, the supervisor ends the program and all that it started.
// The supervisor sends one ExitReport, after the last of those processes has gone.
#pragma once

typedef enum {
    EXIT_KIND_NORMAL,       // The program exited or crashed: see `status`.
    EXIT_KIND_MEMORY_LIMIT, // These three mean that it exceeded a limit.
    EXIT_KIND_TASKS_LIMIT,
    EXIT_KIND_DISK_LIMIT,
    EXIT_KIND_NOT_STARTED, // It could not be confined or started: the machine's fault, not the
                           // program's.
} ExitKind;

typedef struct {
    ExitKind kind;
    int status;    // As from waitpid.
    char why[200]; // For every kind but EXIT_KIND_NORMAL.
} ExitReport;
