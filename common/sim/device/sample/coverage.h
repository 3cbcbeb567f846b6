// Estimates from above how many bytes of each array a full run would write. An output whose
// estimate is below its size has cells that nothing writes.
//
// A launch's share is its number of blocks, times the most that any block of its sample wrote.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name; // Of a case's array, else NULL.
    uint64_t address;
    size_t bytes;
    bool on_host, is_input, is_blank;
    double written;                 // By the launches and copies so far.
    double by_block, most_by_block; // In the launch that is running.
    // The part of `written` that came from copies, and the least range of addresses that holds it.
    double copied;
    uint64_t copied_start, copied_end;
} CoveredArray;

// Starts as {0}.
typedef struct {
    CoveredArray *arrays;
    size_t count;
    bool is_unknown; // Some launch could not be estimated, and might have written anything.
} Coverage;

void coverage_free(Coverage *coverage);

// The result of these two is valid until the next coverage_add. The second may return NULL.
CoveredArray *coverage_add(Coverage *coverage, CoveredArray array);
CoveredArray *coverage_find(const Coverage *coverage, uint64_t address);

// For a copy of `bytes` bytes that lie between two addresses of the array. The first notes a copy
// into it. The second returns the most that can have been written of what a copy takes out.
void coverage_copy_in(CoveredArray *array, uint64_t start, uint64_t end, double bytes);
double coverage_copy_out(const CoveredArray *array, uint64_t start, uint64_t end, double bytes);

void coverage_end_block(Coverage *coverage);
void coverage_end_launch(Coverage *coverage, uint64_t blocks);

// Sends the count NAME.written_at_most for each of the case's arrays that has an estimate.
void coverage_report(const Coverage *coverage);
