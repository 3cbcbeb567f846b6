// Finds the source line of a position in the program's code.
#pragma once

#include "common/base/stack.h"
#include "common/openmp/support/address_map.h"
#include "common/openmp/support/code_offset.h"

// Starts as {0}.
typedef struct {
    AddressMap by_code;
} SourceLineCache;

// The difference between an address in memory and the same address in the executable file.
uintptr_t source_lines_load_offset(void);

// The line is 0 if it is unknown. The first lookup of each position runs addr2line.
const SourceLine *source_lines_find(SourceLineCache *cache, CodeOffset code);
