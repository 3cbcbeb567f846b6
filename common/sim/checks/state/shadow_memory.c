#include "common/sim/checks/state/shadow_memory.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

Shadow *shadow_new(uint64_t address, size_t bytes) {
    uint64_t base = address - address % 64;
    size_t page_count = (address - base + bytes) / PAGE_BYTES + 1;
    Shadow *shadow = memory_new(1, sizeof(Shadow) + page_count * sizeof(Page));
    shadow->base = base;
    shadow->page_count = page_count;
    return shadow;
}

void shadow_free(Shadow *shadow) {
    for (size_t i = 0; shadow != NULL && i < shadow->page_count; i++) {
        for (int plane = 0; plane < PLANE_COUNT; plane++)
            free(shadow->pages[i].planes[plane]);
        free(shadow->pages[i].written_bits);
    }
    free(shadow);
}

static void mark_bits(Page *page, size_t at, size_t end, bool written) {
    if (page->written_bits == NULL) {
        page->written_bits = memory_resize(NULL, PAGE_BYTES / 8, 1);
        memset(page->written_bits, page->written_bytes > 0 ? 0xff : 0, PAGE_BYTES / 8);
    }
    while (at < end) {
        size_t count = smaller(end - at, 64 - at % 64);
        uint64_t *word = &page->written_bits[at / 64];
        uint64_t changed = (UINT64_MAX >> (64 - count) << at % 64) & (written ? ~*word : *word);
        *word ^= changed;
        page->written_bytes += (written ? 1 : -1) * __builtin_popcountll(changed);
        at += count;
    }
}

void shadow_mark(Shadow *shadow, size_t offset, size_t bytes, bool written) {
    int when_whole = written ? PAGE_BYTES : 0;
    for (size_t end = offset + bytes, count = 0; offset < end; offset += count) {
        Page *page = &shadow->pages[offset / PAGE_BYTES];
        size_t at = offset % PAGE_BYTES;
        count = smaller(end - offset, PAGE_BYTES - at);
        if (page->written_bytes == when_whole)
            continue;
        if (count == PAGE_BYTES)
            page->written_bytes = when_whole;
        else
            mark_bits(page, at, at + count, written);
        if (page->written_bytes == 0 || page->written_bytes == PAGE_BYTES) {
            free(page->written_bits);
            page->written_bits = NULL;
        }
    }
}

size_t shadow_run(const Shadow *shadow, size_t offset, size_t bytes, bool written) {
    size_t at = offset;
    while (at < offset + bytes) {
        const Page *page = &shadow->pages[at / PAGE_BYTES];
        if (page->written_bits == NULL) {
            if ((page->written_bytes > 0) != written)
                break;
            at += PAGE_BYTES - at % PAGE_BYTES;
            continue;
        }
        uint64_t word = page->written_bits[at % PAGE_BYTES / 64];
        uint64_t others = (written ? ~word : word) >> at % 64;
        if (others != 0)
            return smaller(at + __builtin_ctzll(others) - offset, bytes);
        at += 64 - at % 64;
    }
    return smaller(at - offset, bytes);
}

void page_add_plane(Page *page, Plane plane) {
    page->planes[plane] = memory_new(PAGE_BYTES >> page_cell_shift(page), sizeof(Stamp));
}

void page_split_cells(Page *page, int access_bytes) {
    int more = page_cell_shift(page) - __builtin_ctz(access_bytes);
    page->splits += more;
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        Stamp *wide = page->planes[plane];
        if (wide == NULL)
            continue;
        page_add_plane(page, plane);
        for (int cell = 0; cell < PAGE_BYTES >> page_cell_shift(page); cell++)
            page->planes[plane][cell] = wide[cell >> more];
        free(wide);
    }
}

Shadow *global_shadow(Allocation *allocation) {
    if (allocation->shadow == NULL) {
        Shadow *shadow = shadow_new(allocation->address, allocation->bytes);
        if (allocation->kind != ALLOCATION_DEVICE)
            shadow_mark(shadow, 0, shadow->page_count * PAGE_BYTES, true);
        allocation->shadow = shadow;
    }
    return allocation->shadow;
}
