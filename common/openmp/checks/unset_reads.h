// Finds reads of memory that was never given a value. gcc fills local variables with one byte (see
// flags.h), the probe fills new allocations with it, and a word of that byte is taken to be unset.
#pragma once

#include <string.h>

#include "common/openmp/checks/findings.h"

// Fills the start of an allocation, which may be NULL. Returns `start`.
void *unset_reads_fill(void *start, size_t bytes);

// Whether this call of memset is gcc filling a local array, which is not the program's own work.
bool unset_reads_is_local_fill(const void *start, int value);

// Smaller values often hold these bytes by right, and larger ones are copies of structures.
static inline bool unset_reads_is_unset(const void *address, size_t bytes) {
    static const uint64_t unset = 0xfefefefefefefefe;
    return (bytes == 4 && memcmp(address, &unset, 4) == 0) ||
           (bytes == 8 && memcmp(address, &unset, 8) == 0);
}

// It is a note, because the program may make no use of the value.
void unset_reads_report(FindingLog *findings, uintptr_t address, CodeOffset code);
