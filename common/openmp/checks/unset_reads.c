#include "common/openmp/checks/unset_reads.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "common/openmp/runtime/scheduler.h"

// Filling all of a huge allocation would cost memory that the program may never use.
enum { UNSET_BYTE = 0xfe, MOST_FILLED_BYTES = 1 << 20 };

void *unset_reads_fill(void *start, size_t bytes) {
    if (start != NULL)
        memset(start, UNSET_BYTE, bytes < MOST_FILLED_BYTES ? bytes : MOST_FILLED_BYTES);
    return start;
}

bool unset_reads_is_local_fill(const void *start, int value) {
    uintptr_t above_frame = (uintptr_t)start - (uintptr_t)__builtin_frame_address(0);
    return (unsigned char)value == UNSET_BYTE && above_frame < THREAD_STACK_BYTES;
}

void unset_reads_report(FindingLog *findings, uintptr_t address, CodeOffset code) {
    MemoryName name = names_find(findings->symbols, address, NULL);
    char *summary =
        text_format("%s is uninitialised: it is read before it is given a value", name.text);
    findings_report_once(
        findings, code, SEVERITY_NOTE, "uninitialised", summary,
        "A local variable, and memory from malloc, start as garbage. Write `= {0}` "
        "after a local array, use calloc, or set each element before you read it.");
    free(summary);
}
