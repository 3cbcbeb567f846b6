// Reads what readelf and objdump print about object files. Any text at all may arrive: lines that
// make no sense are skipped.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    bool is_defined; // Otherwise it is imported.
    bool is_local;
} ObjectSymbol;

typedef struct {
    ObjectSymbol *items; // The caller frees this.
    size_t count;
} ObjectSymbols;

// Parses the output of `readelf --syms --wide`. The names point into `listing`, which is modified.
ObjectSymbols object_listing_symbols(char *listing);

// Whether the output of `objdump --disassemble --no-show-raw-insn` has a system call instruction.
bool object_listing_has_system_call(const char *listing);
