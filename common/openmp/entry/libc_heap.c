// The program's calls to malloc and its relatives. The linker sends a call to NAME to __wrap_NAME.
#include <stdlib.h>

#include "common/openmp/checks/unset_reads.h"
#include "common/openmp/entry/probe.h"
#include "common/openmp/runtime/program_heap.h"

void *__wrap_malloc(size_t bytes) {
    return program_heap_add(probe_runtime(), unset_reads_fill(malloc(bytes), bytes), bytes, CALLER);
}

void *__wrap_calloc(size_t count, size_t item_bytes) {
    return program_heap_add(probe_runtime(), calloc(count, item_bytes), count * item_bytes, CALLER);
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    void *start = unset_reads_fill(aligned_alloc(alignment, bytes), bytes);
    return program_heap_add(probe_runtime(), start, bytes, CALLER);
}

int __wrap_posix_memalign(void **start, size_t alignment, size_t bytes) {
    checks_pointer(probe_checks(), start, CALLER);
    int error = posix_memalign(start, alignment, bytes);
    if (error == 0)
        program_heap_add(probe_runtime(), unset_reads_fill(*start, bytes), bytes, CALLER);
    return error;
}

void *__wrap_realloc(void *start, size_t bytes) {
    checks_pointer(probe_checks(), start, CALLER);
    program_heap_remove(probe_runtime(), start);
    return program_heap_add(probe_runtime(), realloc(start, bytes), bytes, CALLER);
}

void __wrap_free(void *start) {
    checks_pointer(probe_checks(), start, CALLER);
    program_heap_free(probe_runtime(), start);
}
