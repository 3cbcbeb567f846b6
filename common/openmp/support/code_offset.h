// Positions in the machine code of the program under test.
#pragma once

#include <stdint.h>

// The return address of a call, as an offset from the start of the executable in memory.
// 0 means that the position is unknown.
typedef uint32_t CodeOffset;

extern const char __executable_start[];

// The call that entered the probe. Use it only in a function that the program calls directly.
#define CALLER                                                                                     \
    ((CodeOffset)((uintptr_t)__builtin_return_address(0) - (uintptr_t)__executable_start))
