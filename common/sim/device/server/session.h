// Serves one client: makes the simulator's state, validates each request and runs its handler.
#pragma once

#include "common/sim/device/program/elf_file.h"
#include "common/sim/device/server/settings.h"
#include "common/sim/device/state/simulator.h"
#include "common/sim/protocol/channel.h"

typedef struct Session Session;

typedef struct {
    SimSettings settings;
    ByteView program;  // The client's file.
    size_t most_files; // How many .cu files it may hold, or SIZE_MAX.
    int case_file;     // The grader's shared file, or -1 if the client started the server.
} SessionOptions;

// The channel, and what the options point to, must outlive the session.
Session *session_new(Channel *channel, const SessionOptions *options);
void session_delete(Session *session);

Simulator *session_simulator(Session *session);

// Waits for the client's turn, and serves what it sent. Returns false once the client has gone, or
// has broken the protocol, which is reported as a fault.
bool session_serve_turn(Session *session);
