#include "common/openmp/symbols/source_lines.h"

#include <link.h>

#include "common/evidence/evidence.h"

extern const ElfW(Ehdr) __ehdr_start;

uintptr_t source_lines_load_offset(void) {
    return __ehdr_start.e_type == ET_DYN ? (uintptr_t)__executable_start : 0;
}

const SourceLine *source_lines_find(SourceLineCache *cache, CodeOffset code) {
    SourceLine *line = address_map_find(&cache->by_code, code);
    if (line != NULL)
        return line;
    line = address_map_get(&cache->by_code, code, sizeof *line);
    // The byte before a return address belongs to the call instruction.
    Stack stack = {{(uintptr_t)__executable_start + code - 1 - source_lines_load_offset()}, 1};
    if (code != 0)
        evidence_find_line(&stack, line);
    return line;
}
