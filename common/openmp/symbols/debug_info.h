// The program's functions, variables and types, from what `readelf --debug-dump=info` prints.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// One entry of the DWARF tree. Its children follow it, one level deeper.
typedef struct {
    uint64_t offset;
    int depth;
    const char *tag;      // Without DW_TAG_: "variable".
    const char *name;     // NULL if it has none.
    const char *location; // As readelf prints it: "DW_OP_fbreg: -24; DW_OP_deref)". Or NULL.
    uint64_t type;        // The offset of another entry, or 0.
    uint64_t origin;      // The offset of the declaration that holds its name and type, or 0.
    uint64_t bytes;
    uint64_t length;    // Of an array's dimension; 0 if only known at run time.
    uint64_t member_at; // A member's offset in its structure.
    uint64_t code_start, code_bytes;
} DebugEntry;

typedef struct {
    DebugEntry *entries;
    size_t count;
} DebugInfo;

// Modifies `dump`, which must outlive the result. Unrecognised lines are skipped.
DebugInfo debug_info_parse(char *dump);

bool debug_info_is(const DebugEntry *entry, const char *tag);

// The child after `child`, or the first if that is NULL. NULL after the last.
const DebugEntry *debug_info_child(const DebugInfo *info, const DebugEntry *parent,
                                   const DebugEntry *child);

// The entry at an offset, or NULL.
const DebugEntry *debug_info_at(const DebugInfo *info, uint64_t offset);

// An entry's type, with typedefs and qualifiers removed. NULL for void.
const DebugEntry *debug_info_type(const DebugInfo *info, const DebugEntry *entry);

// The size of a type, or 0 if it is unknown.
uint64_t debug_info_bytes(const DebugInfo *info, const DebugEntry *type);
