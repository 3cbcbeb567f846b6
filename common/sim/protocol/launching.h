// How the server, build/lib/simulator, is started and found.
//
//     simulator SOCKET PROGRAM            A program from simcc starts this for itself.
//     simulator SOCKET PROGRAM MODULES    The grader starts this: see harness/device_server.h.
//
// SOCKET is the descriptor that leads to the client. PROGRAM is the path of the client's program,
// from which the server reads PTX and line numbers. MODULES is the most .cu files that it may hold.
#pragma once

// A graded program holds no server. It finds the grader's at this descriptor.
enum { INHERITED_SOCKET = 6 };

// The server exits with this when a setting makes no sense, and so does the program.
enum { EXIT_BAD_SETTING = 2 };

// The program exits with this when its server cannot be started, or has gone.
enum { EXIT_NO_SIMULATOR = 3 };
