#include "common/sim/client/host/host_blocks.h"

#include <malloc.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/sim/protocol/address_space.h"

// The linker's --wrap sends the program's calls to __wrap_NAME, and defines these as the C
// library's functions. Without it nothing calls our wrappers, and weak symbols may stay undefined.
#define WEAK __attribute__((weak))
WEAK void *__real_malloc(size_t bytes);
WEAK void *__real_calloc(size_t count, size_t item_bytes);
WEAK void *__real_realloc(void *block, size_t bytes);
WEAK void __real_free(void *block);

// These are NULL unless the program is linked with AddressSanitizer.
WEAK void *__asan_region_is_poisoned(void *start, size_t bytes);
WEAK const char *__asan_locate_address(void *address, char *name, size_t name_bytes, void **start,
                                       size_t *bytes);

// AddressSanitizer takes time in proportion to the bytes that it is asked about.
enum { MOST_SANITIZED_BYTES = 1 << 30 };

typedef struct {
    uintptr_t address;
    size_t bytes;
    size_t usable_bytes; // If this changes, the C library has resized the block itself.
} MallocBlock;

// A search tree of MallocBlocks.
static void *blocks;
static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;

// Blocks that overlap compare as equal, so a search for an address finds the block around it.
static int compare_blocks(const void *first, const void *second) {
    const MallocBlock *a = first, *b = second;
    return a->address + a->bytes < b->address ? -1 : b->address + b->bytes < a->address;
}

static void remove_overlapping(const MallocBlock *block) {
    for (MallocBlock **old; (old = tfind(block, &blocks, compare_blocks)) != NULL;) {
        MallocBlock *removed = *old;
        tdelete(removed, &blocks, compare_blocks);
        __real_free(removed);
    }
}

static void *remember(void *start, size_t bytes) {
    MallocBlock *block = start != NULL ? __real_malloc(sizeof *block) : NULL;
    if (block == NULL)
        return start;
    *block = (MallocBlock){(uintptr_t)start, bytes, malloc_usable_size(start)};
    pthread_mutex_lock(&blocks_lock);
    remove_overlapping(block);
    tsearch(block, &blocks, compare_blocks);
    pthread_mutex_unlock(&blocks_lock);
    return start;
}

static void forget(void *start) {
    pthread_mutex_lock(&blocks_lock);
    remove_overlapping(&(MallocBlock){.address = (uintptr_t)start});
    pthread_mutex_unlock(&blocks_lock);
}

WEAK void *__wrap_malloc(size_t bytes) {
    return remember(__real_malloc(bytes), bytes);
}

WEAK void *__wrap_calloc(size_t count, size_t item_bytes) {
    return remember(__real_calloc(count, item_bytes), count * item_bytes);
}

WEAK void *__wrap_realloc(void *block, size_t bytes) {
    forget(block);
    return remember(__real_realloc(block, bytes), bytes);
}

WEAK void __wrap_free(void *block) {
    forget(block);
    __real_free(block);
}

static HostBlock find_malloc_block(uintptr_t address) {
    HostBlock found = {.origin = BLOCK_UNKNOWN};
    pthread_mutex_lock(&blocks_lock);
    MallocBlock **block = tfind(&(MallocBlock){.address = address}, &blocks, compare_blocks);
    if (block != NULL && malloc_usable_size((void *)(*block)->address) == (*block)->usable_bytes)
        found = (HostBlock){BLOCK_FROM_MALLOC, (*block)->address, (*block)->bytes, ""};
    pthread_mutex_unlock(&blocks_lock);
    return found;
}

// If the very first byte is poisoned, the sanitizer's own report of the copy says more.
static HostBlock find_overrun_block(char *start, size_t bytes) {
    HostBlock found = {.origin = BLOCK_UNKNOWN};
    char *end = __asan_region_is_poisoned(
        start, bytes < MOST_SANITIZED_BYTES ? bytes : MOST_SANITIZED_BYTES);
    if (end == NULL || end == start)
        return found;
    void *block = NULL;
    size_t block_bytes = 0;
    const char *region =
        __asan_locate_address(end - 1, found.name, sizeof found.name, &block, &block_bytes);
    found.address = (uintptr_t)start;
    found.bytes = end - start;
    if (strcmp(region, "heap") == 0)
        found.origin = BLOCK_FROM_NEW;
    else if (strcmp(region, "stack") == 0 || strcmp(region, "global") == 0)
        found.origin = BLOCK_DECLARED;
    return found;
}

HostBlock host_blocks_find(const void *start, size_t bytes) {
    if (start == NULL || is_device_address((uintptr_t)start))
        return (HostBlock){.origin = BLOCK_UNKNOWN};
    HostBlock found = find_malloc_block((uintptr_t)start);
    if (found.origin == BLOCK_UNKNOWN && __asan_region_is_poisoned != NULL &&
        (uintptr_t)start < UINTPTR_MAX - MOST_SANITIZED_BYTES)
        return find_overrun_block((char *)start, bytes);
    return found;
}
