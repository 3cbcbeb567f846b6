#include "common/sim/device/sample/coverage.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/evidence/evidence.h"

void coverage_free(Coverage *coverage) {
    free(coverage->arrays);
}

CoveredArray *coverage_add(Coverage *coverage, CoveredArray array) {
    coverage->arrays = memory_grow(coverage->arrays, coverage->count, sizeof array);
    coverage->arrays[coverage->count] = array;
    return &coverage->arrays[coverage->count++];
}

CoveredArray *coverage_find(const Coverage *coverage, uint64_t address) {
    for (size_t i = 0; i < coverage->count; i++)
        if (address - coverage->arrays[i].address < coverage->arrays[i].bytes)
            return &coverage->arrays[i];
    return NULL;
}

void coverage_copy_in(CoveredArray *array, uint64_t start, uint64_t end, double bytes) {
    if (array->copied_end == 0 || start < array->copied_start)
        array->copied_start = start;
    if (end > array->copied_end)
        array->copied_end = end;
    array->copied += bytes;
    array->written += bytes;
}

// One allocation may hold both the inputs and the output, side by side or with the output written
// over an input. Either way, copying the inputs fills no output.
double coverage_copy_out(const CoveredArray *array, uint64_t start, uint64_t end, double bytes) {
    bool is_apart = end <= array->copied_start || start >= array->copied_end;
    double by_kernels = array->written - array->copied;
    double written = is_apart || by_kernels > 0 ? by_kernels : array->written;
    return written < bytes ? written : bytes;
}

void coverage_end_block(Coverage *coverage) {
    for (size_t i = 0; i < coverage->count; i++) {
        CoveredArray *array = &coverage->arrays[i];
        if (array->by_block > array->most_by_block)
            array->most_by_block = array->by_block;
        array->by_block = 0;
    }
}

void coverage_end_launch(Coverage *coverage, uint64_t blocks) {
    for (size_t i = 0; i < coverage->count; i++) {
        CoveredArray *array = &coverage->arrays[i];
        array->written += (double)blocks * array->most_by_block;
        array->most_by_block = 0;
    }
}

void coverage_report(const Coverage *coverage) {
    for (size_t i = 0; i < coverage->count && !coverage->is_unknown; i++) {
        const CoveredArray *array = &coverage->arrays[i];
        // Host code may have filled a host array by itself, which we cannot see.
        if (array->name == NULL || (array->on_host && array->written == 0))
            continue;
        char *name = text_format("%s.written_at_most", array->name);
        evidence_count(name, array->written, NULL, 0);
        free(name);
    }
}
