// How the harness tells an observer in its own process, the OpenMP probe, what is going on.
// A build with no observer links the empty defaults in observer.c.
//
// For each case the harness allocates and fills the arrays, calls observer_array for each, then
// observer_begin, the chapter's driver, observer_end, and only then reads and frees the arrays.
// A whole program has no harness and calls none of these: its observer reports when it exits.
#pragma once

#include <stddef.h>

typedef enum {
    ROLE_INPUT,  // Read only.
    ROLE_OUTPUT, // Holds poison: its contents count as never written.
    ROLE_BOTH,   // Read, then overwritten.
} Role;

// Names an array of the case, for findings and counts.
// The name is valid until observer_end returns.
void observer_array(const char *name, void *address, size_t item_bytes, size_t count, Role role);

// Counts start from zero here, and what is allocated from here on must be freed by the end.
void observer_begin(void);

// Reports findings and counts through evidence.h, and forgets the arrays' names.
void observer_end(void);
