#include "common/sim/model/dataflow/copy_slice.h"

#include <stdlib.h>

#include "common/base/memory.h"

// The part of a copy that lies in one word of a region. `at` counts from the start of the copy.
typedef struct {
    size_t word, at, bytes;
} WordPart;

static WordPart part_at(const TracedCopy *copy, size_t start, size_t at) {
    size_t bytes = WORD_BYTES - (start + at) % WORD_BYTES, left = copy->bytes - at;
    return (WordPart){(start + at) / WORD_BYTES, at, bytes < left ? bytes : left};
}

// Returns whether the word is live. If the copy replaces all of it, it is dead before the copy.
static bool write_part(Mark *marks, WordPart part) {
    bool is_live = marks[part.word] != MARK_DEAD;
    if (part.bytes == WORD_BYTES)
        marks[part.word] = MARK_DEAD;
    return is_live;
}

static bool is_zero(const TracedCopy *copy, WordPart part) {
    for (size_t i = 0; i < part.bytes; i++)
        if (copy->data[part.at + i] != 0)
            return false;
    return true;
}

static void slice_from_host(Liveness *live, HostLiveness *host, const TracedCopy *copy) {
    WordPart part;
    for (size_t at = 0; at < copy->bytes; at += part.bytes) {
        part = part_at(copy, copy->to, at);
        if (!write_part(live->regions[copy->to_region], part) || copy->data == NULL)
            continue;
        if (value_set_has(&host->inputs, copy->data, copy->bytes, at)) {
            live->totals.input_bytes += part.bytes;
        } else if (!is_zero(copy, part)) {
            live->totals.host_bytes += part.bytes;
            host->has_computed = true;
        }
    }
}

static void slice_to_host(Liveness *live, const HostLiveness *host, const TracedCopy *copy) {
    WordPart part;
    for (size_t at = 0; at < copy->bytes; at += part.bytes) {
        part = part_at(copy, copy->from, at);
        bool is_result = value_set_has(&host->results, copy->data, copy->bytes, at);
        if (is_result || host->has_computed)
            live->regions[copy->from_region][part.word] = MARK_LIVE;
        if (!is_result && host->has_computed)
            live->totals.host_bytes += part.bytes;
    }
}

// The two sides may overlap, so all of the destination is read before the source is marked.
static void slice_on_device(Liveness *live, const TracedCopy *copy) {
    size_t first_word = copy->to / WORD_BYTES;
    bool *was_live = memory_new(copy->bytes / WORD_BYTES + 2, sizeof(bool));
    WordPart part;
    for (size_t at = 0; at < copy->bytes; at += part.bytes) {
        part = part_at(copy, copy->to, at);
        was_live[part.word - first_word] = write_part(live->regions[copy->to_region], part);
    }
    Mark *from = live->regions[copy->from_region];
    for (size_t at = 0; at < copy->bytes; at += part.bytes) {
        part = part_at(copy, copy->to, at);
        if (was_live[part.word - first_word])
            from[(copy->from + at) / WORD_BYTES] =
                from[(copy->from + at + part.bytes - 1) / WORD_BYTES] = MARK_LIVE;
    }
    free(was_live);
}

void copy_slice(Liveness *live, HostLiveness *host, const TracedCopy *copy) {
    if (copy->from_region == NO_REGION)
        slice_from_host(live, host, copy);
    else if (copy->to_region == NO_REGION)
        slice_to_host(live, host, copy);
    else
        slice_on_device(live, copy);
}
