// Reads the small part of DWARF 2 that is needed to list the variables that have an address. The
// input is untrusted: any bytes are safe.
#pragma once

#include <stdint.h>

#include "common/base/text.h"

typedef struct {
    const char *name;
    uint64_t base, offset; // Its address is their sum.
    uint64_t bytes;        // Never 0.
} DwarfVariable;

// Takes the bytes of .debug_abbrev and .debug_info, and calls `found` for each variable. It stops
// at the first invalid byte.
void dwarf_find_variables(const Text *abbreviations, const Text *entries,
                          void (*found)(void *context, const DwarfVariable *), void *context);
