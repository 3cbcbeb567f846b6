// Starts the server for a program from simcc, which holds a copy of it.
//
// The server's parent is a small monitor process, which the program's own wait() does not see. The
// monitor ends a server that stays stopped. A server ends by itself when its socket closes.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// What server_process_wait gives if the monitor had to end the server.
enum { SERVER_STAYED_STOPPED = 255 };

// Whether this program holds a copy of the server. A graded program does not.
bool server_process_is_linked(void);

// Returns the monitor's id and sets `socket`, or returns -1 with the cause in errno.
pid_t server_process_start(int *socket);

// Returns the server's exit code, or 128 plus the signal that ended it. Close the socket first.
int server_process_wait(pid_t monitor);
