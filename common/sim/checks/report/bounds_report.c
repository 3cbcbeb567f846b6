#include "common/sim/checks/report/bounds_report.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/sim/checks/report/describe.h"
#include "common/sim/exec/code/variable_extent.h"

// An index into a null pointer gives a small address, not 0 itself.
enum { NEAR_NULL_BYTES = 1 << 20 };

static uint64_t volume(Dim3 size) {
    return (uint64_t)size.x * size.y * size.z;
}

// Starts the report with who did what, unless the line has had one of this kind.
static bool begin(Report *report, const Visit *visit, Kind kind) {
    *report = (Report){.kind = kind, .site = visit->site, .rank = 1};
    if (!findings_want(&visit->checks->findings, report))
        return false;
    describe_access(&report->summary, visit->event, first_lane(visit->mask));
    return true;
}

static void add_overrun(Report *report, const Visit *visit, int64_t size) {
    int lane = first_lane(visit->mask), bytes = visit->event->access.bytes;
    int64_t offset = describe_offset(visit, lane);
    text_add(&report->summary, offset < 0 ? " before the start of " : " past the end of ");
    describe_memory(&report->summary, visit, lane, visit->site);
    text_add(&report->advice, "It holds %" PRId64 " byte%s, and this access is at byte %" PRId64,
             size, plural(size), offset);
    if (size >= bytes && size % bytes == 0 && offset % bytes == 0)
        text_add(&report->advice,
                 ": in %d-byte elements, index %" PRId64 " where the valid ones are 0 to %" PRId64,
                 bytes, offset / bytes, size / bytes - 1);
    text_add(&report->advice, ".\n");
}

static const char *const below_zero_advice =
    "The index is negative. A thread at the edge has no neighbour at i - 1, so test for the edge "
    "first. An int that overflows turns negative too.";

// The likeliest cause, going by which thread strayed and how far.
static const char *global_advice(const Visit *visit, int64_t offset, uint64_t size) {
    const Event *event = visit->event;
    Dim3 grid = event->launch->grid, block = event->launch->block;
    uint64_t bytes = event->access.bytes, index = offset / bytes;
    uint64_t threads = volume(grid) * volume(block);
    uint64_t thread =
        event->block->number * volume(block) + event->warp * WARP_LANES + first_lane(visit->mask);
    if (offset < 0)
        return below_zero_advice;
    if (index == thread && size <= threads && threads - size < volume(block) && bytes > 1 &&
        (grid.x > 1 || size == threads))
        return "There are about as many threads as the array has bytes. Sizes for cudaMalloc are "
               "in bytes, n * sizeof(element), while the grid is worked out from n itself.";
    if (size % bytes != 0)
        return "The size is not a whole number of such accesses. Check that it was given in bytes, "
               "as n * sizeof(element), and that a wide load such as a float4 leaves the last few "
               "elements to plain ones.";
    if (index == thread)
        return "The grid has more threads than the array has elements, as it does whenever it is "
               "rounded up to whole blocks. The spare threads must do nothing: guard the access "
               "with `if (i < n)`. If you have, compare n with the size that was allocated.";
    if (grid.y > 1 || block.y > 1)
        return "Guard both the row and the column, each against its own limit, and check the "
               "index: it is row * width + column, or row * pitch + column if rows are padded. "
               "Mixing rows and columns up goes unnoticed on a square.";
    return "Work out the largest index that this line can reach: the last valid one is n - 1, so "
           "the last element has no neighbour at i + 1. Then check the guard, the loop's limit "
           "and the size that was allocated.";
}

static void report_overrun(const Visit *visit) {
    Report report;
    if (!begin(&report, visit, KIND_OUT_OF_BOUNDS))
        return;
    size_t size = visit->allocation->bytes;
    add_overrun(&report, visit, size);
    text_add(&report.advice, "%s",
             global_advice(visit, describe_offset(visit, first_lane(visit->mask)), size));
    if (!(visit->event->access.unmapped & visit->mask))
        text_add(&report.advice, "\nA GPU would not stop here: it would use whatever lies there.");
    findings_add(&visit->checks->findings, &report);
}

static void report_freed(const Visit *visit) {
    Findings *findings = &visit->checks->findings;
    Report report;
    if (!begin(&report, visit, KIND_USE_AFTER_FREE))
        return;
    report.other_site = findings_call_site(findings, &visit->allocation->freed_at);
    text_add(&report.summary, " of ");
    describe_allocation(&report.summary, findings, visit->allocation, visit->site);
    text_add(&report.summary, ", which was freed on ");
    describe_line(&report.summary, findings, report.other_site, visit->site);
    text_add(&report.advice, "A pointer keeps its value after it is freed, but the memory may by "
                             "now belong to another array.\nFree it only after the last launch "
                             "that uses it.");
    findings_add(findings, &report);
}

// msync fails on a page that this process does not have, and does nothing to one that it has.
static bool is_host_memory(uint64_t address) {
    return msync((void *)(address - address % sysconf(_SC_PAGESIZE)), 1, MS_ASYNC) == 0;
}

static void report_pointer(const Visit *visit, Kind kind, const char *what, const char *advice) {
    Report report;
    if (!begin(&report, visit, kind))
        return;
    text_add(&report.summary, " through %s", what);
    text_add(&report.advice, "%s", advice);
    findings_add(&visit->checks->findings, &report);
}

void bounds_report_global(const Visit *visit) {
    uint64_t address = visit->event->access.address[first_lane(visit->mask)];
    Visit near = *visit;
    near.allocation = heap_nearest(visit->checks->heap, address);
    if (near.allocation != NULL && near.allocation->freed)
        report_freed(&near);
    else if (near.allocation != NULL)
        report_overrun(&near);
    else if (address + NEAR_NULL_BYTES < 2 * NEAR_NULL_BYTES)
        report_pointer(visit, KIND_NULL_POINTER, "a null pointer",
                       "The pointer was never given any memory. Check that cudaMalloc was called "
                       "with its address, as in cudaMalloc(&p, bytes), and that it succeeded.");
    else if (is_host_memory(address))
        report_pointer(visit, KIND_HOST_POINTER, "a pointer to the host's memory",
                       "Memory from malloc, and the host's own arrays, are out of a kernel's "
                       "reach.\nGet device memory from cudaMalloc, fill it with cudaMemcpy, and "
                       "pass that pointer. The same goes for a pointer inside a struct.");
    else
        report_pointer(visit, KIND_WILD_POINTER, "an address that is near no array",
                       "Either the pointer was never set, or the index is huge. An unsigned index "
                       "that goes below zero becomes huge: threadIdx.x - 1 is 4294967295 in "
                       "thread 0.");
}

static const char *variable_advice(const Visit *visit, const Extent *extent) {
    if (extent->is_dynamic && extent->bytes == 0)
        return "An `extern __shared__` array gets its size from the launch, and this launch gave "
               "none. Pass it third, in bytes: kernel<<<blocks, threads, count * sizeof(float)>>>.";
    if (describe_offset(visit, first_lane(visit->mask)) < 0)
        return below_zero_advice;
    if (extent->is_dynamic)
        return "Its size is the launch's third argument, which is in bytes, not elements: "
               "kernel<<<blocks, threads, count * sizeof(float)>>>.";
    if (visit->event->access.space == SPACE_SHARED)
        return "Each block has its own copy, so index it with threadIdx, not with the index in the "
               "whole grid. Check too that it is large enough, with any border that you load, and "
               "that the block has the shape "
               "that "
               "the kernel expects: a launch with 256 threads is 256 x 1, not dim3(16, 16).";
    return "An array of n elements ends at index n - 1. Check the limits of the loop, and any "
           "index that comes from the data.";
}

void bounds_report_variable(const Visit *visit) {
    Report report;
    Extent extent;
    if (!begin(&report, visit, KIND_OUT_OF_BOUNDS))
        return;
    if (event_extent(visit->event, first_lane(visit->mask), &extent)) {
        add_overrun(&report, visit, extent.bytes);
        text_add(&report.advice, "%s", variable_advice(visit, &extent));
    } else {
        text_add(&report.summary, " far outside ");
        describe_memory(&report.summary, visit, first_lane(visit->mask), visit->site);
        text_add(&report.advice, "The index is huge, or far below zero. Print it, and check that "
                                 "every variable in it has been given a value.");
    }
    findings_add(&visit->checks->findings, &report);
}

void bounds_report_misaligned(const Visit *visit) {
    const WarpAccess *access = &visit->event->access;
    int lane = first_lane(visit->mask);
    Visit near = *visit;
    if (access->space == SPACE_GLOBAL || access->space == SPACE_CONSTANT) {
        near.allocation = heap_nearest(visit->checks->heap, access->address[lane]);
        if (near.allocation == NULL) {
            bounds_report_global(visit);
            return;
        }
    }
    Report report;
    if (!begin(&report, visit, KIND_MISALIGNED))
        return;
    text_add(&report.summary, " at byte %" PRId64 " of ", describe_offset(&near, lane));
    describe_memory(&report.summary, &near, lane, visit->site);
    text_add(&report.summary, ", an address that is not a multiple of %d", access->bytes);
    text_add(&report.advice,
             "A GPU moves %d bytes at once only at such a multiple, and otherwise stops the "
             "kernel.\nThis comes of casting a pointer to a wider type, as in (float4 *)(p + 1). "
             "Handle the elements before the first aligned one singly, and put the widest type "
             "first when arrays share a buffer.",
             access->bytes);
    findings_add(&visit->checks->findings, &report);
}
