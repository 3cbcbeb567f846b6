#include "common/openmp/checks/array_counts.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/openmp/support/private_memory.h"

void array_counts_add(ArrayCounts *arrays, CaseArray array) {
    arrays->items = private_resize(arrays->items, arrays->count + 1, sizeof *arrays->items);
    arrays->items[arrays->count++] = (CountedArray){.array = array};
}

// Moves the line to the front of its set. Returns whether that was a miss.
static bool use_line(ThreadCache *cache, uintptr_t line) {
    uintptr_t *set = cache->sets[line % CACHE_SETS];
    uintptr_t displaced = line;
    for (int way = 0; way < CACHE_WAYS; way++) {
        uintptr_t held = set[way];
        set[way] = displaced;
        if (held == line)
            return false;
        displaced = held;
    }
    return true;
}

void array_counts_access(ArrayCounts *arrays, uintptr_t address, size_t bytes, bool is_write,
                         CodeOffset code, int thread) {
    if (bytes == 0)
        return;
    CountedArray *counted = array_counts_find(arrays, address);
    // Lines are numbered as if each array began on a page, so that its address changes no count.
    uintptr_t offset = address;
    if (counted != NULL)
        offset =
            ((uintptr_t)(counted - arrays->items + 1) << 56) + (address - counted->array.start);
    else
        counted = &arrays->scratch;
    *(is_write ? &counted->bytes_written : &counted->bytes_read) += bytes;
    counted->bytes_by_thread[thread] += bytes;
    uintptr_t *last = &arrays->last_address[code % TRACKED_EXPRESSIONS];
    counted->jumps +=
        *last != 0 && (address > *last ? address - *last : *last - address) > CACHE_LINE_BYTES;
    *last = address;

    uintptr_t last_line = (offset + bytes - 1) / CACHE_LINE_BYTES;
    ThreadCache *cache = &arrays->caches[thread];
    arrays->cache_is_used[thread] = true;
    for (uintptr_t line = offset / CACHE_LINE_BYTES; line <= last_line; line++)
        counted->misses += use_line(cache, line);
}

void array_counts_reset(ArrayCounts *arrays) {
    for (size_t i = 0; i < arrays->count; i++)
        arrays->items[i] = (CountedArray){.array = arrays->items[i].array};
    arrays->scratch = (CountedArray){0};
    memset(arrays->last_address, 0, sizeof arrays->last_address);
    for (int i = 0; i < MOST_OMP_THREADS; i++)
        if (arrays->cache_is_used[i])
            arrays->caches[i] = (ThreadCache){0};
}

static void report_count(FindingLog *findings, const CaseArray *array, const char *what,
                         double value) {
    char *name = text_format("%s.%s", array->name, what);
    findings_send_count(findings, name, value, NULL);
    free(name);
}

// The most items of these arrays that one thread read or wrote.
static double busiest_accesses(const CountedArray *arrays, size_t count) {
    double most = 0;
    for (int thread = 0; thread < MOST_OMP_THREADS; thread++) {
        double items = 0;
        for (const CountedArray *at = arrays; at < arrays + count; at++)
            items += (double)at->bytes_by_thread[thread] / (double)at->array.item_bytes;
        most = items > most ? items : most;
    }
    return most;
}

void array_counts_report(ArrayCounts *arrays, FindingLog *findings) {
    uint64_t all_misses = 0;
    double all_accesses = 0;
    for (size_t i = 0; i < arrays->count; i++) {
        const CountedArray *counted = &arrays->items[i];
        const CaseArray *array = &counted->array;
        report_count(findings, array, "reads",
                     (double)counted->bytes_read / (double)array->item_bytes);
        report_count(findings, array, "writes",
                     (double)counted->bytes_written / (double)array->item_bytes);
        report_count(findings, array, "jumps", (double)counted->jumps);
        report_count(findings, array, "misses", (double)counted->misses);
        report_count(findings, array, "busiest", busiest_accesses(counted, 1));
        all_misses += counted->misses;
        all_accesses +=
            (double)(counted->bytes_read + counted->bytes_written) / (double)array->item_bytes;
    }
    findings_send_count(findings, "array accesses", all_accesses, NULL);
    findings_send_count(findings, "busiest array accesses",
                        busiest_accesses(arrays->items, arrays->count), NULL);
    findings_send_count(findings, "cache misses", (double)all_misses, NULL);
    findings_send_count(findings, "scratch misses", (double)arrays->scratch.misses, NULL);
    findings_send_count(findings, "scratch jumps", (double)arrays->scratch.jumps, NULL);
    arrays->count = 0;
}
