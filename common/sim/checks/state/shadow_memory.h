// What the checks remember about a stretch of memory: which bytes have been written, and the
// stamps of recent accesses. Only what kernels really touch costs memory.
#pragma once

#include <stddef.h>

#include "common/sim/checks/order/access_record.h"
#include "common/sim/memory/heap.h"

enum { PAGE_BYTES = 4096, WIDEST_CELL_SHIFT = 2 };

// A cell keeps its last write. Of reads, which many threads may make at once, it keeps the oldest
// that may still matter and the latest of the others; of atomics likewise.
typedef enum {
    PLANE_WRITE,
    PLANE_READ,
    PLANE_LATER_READ,
    PLANE_ATOMIC,
    PLANE_LATER_ATOMIC,
    PLANE_COUNT,
} Plane;

typedef struct {
    Stamp *planes[PLANE_COUNT]; // [plane][cell] NULL until it has a stamp.
    uint64_t *written_bits;     // A bit a byte. NULL while all or none are written.
    int written_bytes;
    int splits; // A cell is 4 bytes, halved this often to suit the narrowest access so far.
} Page;

// Offsets count from `base`, which is aligned, so that no aligned access straddles two pages.
typedef struct {
    uint64_t base;
    size_t page_count;
    Page pages[];
} Shadow;

// All of it starts unwritten.
Shadow *shadow_new(uint64_t address, size_t bytes);
void shadow_free(Shadow *shadow);
// The allocation's shadow, made if need be.
Shadow *global_shadow(Allocation *allocation);

void shadow_mark(Shadow *shadow, size_t offset, size_t bytes, bool written);
// How many of these bytes, from the first on, are written (or, if `written` is false, are not).
size_t shadow_run(const Shadow *shadow, size_t offset, size_t bytes, bool written);

void page_add_plane(Page *page, Plane plane);
void page_split_cells(Page *page, int access_bytes);

static inline int page_cell_shift(const Page *page) {
    return WIDEST_CELL_SHIFT - page->splits;
}

static inline Stamp page_stamp(const Page *page, Plane plane, size_t cell) {
    return page->planes[plane] != NULL ? page->planes[plane][cell] : 0;
}

static inline Stamp *page_cell(Page *page, Plane plane, size_t cell) {
    if (page->planes[plane] == NULL)
        page_add_plane(page, plane);
    return &page->planes[plane][cell];
}

// These two take one lane's aligned access.
static inline bool shadow_has_any_written(const Shadow *shadow, size_t offset, int bytes) {
    const Page *page = &shadow->pages[offset / PAGE_BYTES];
    if (page->written_bits == NULL)
        return page->written_bytes > 0;
    return (page->written_bits[offset % PAGE_BYTES / 64] >> offset % 64) & ((1u << bytes) - 1);
}

static inline void shadow_write(Shadow *shadow, size_t offset, int bytes) {
    Page *page = &shadow->pages[offset / PAGE_BYTES];
    if (page->written_bytes == PAGE_BYTES)
        return;
    if (page->written_bits != NULL && page->written_bytes + bytes < PAGE_BYTES) {
        uint64_t *word = &page->written_bits[offset % PAGE_BYTES / 64];
        uint64_t bits = (uint64_t)((1u << bytes) - 1) << offset % 64;
        if ((*word & bits) == bits)
            return;
        if ((*word & bits) == 0) {
            *word |= bits;
            page->written_bytes += bytes;
            return;
        }
    }
    shadow_mark(shadow, offset, bytes, true);
}
