#include "common/sim/protocol/pitched_memory.h"

#include <string.h>

enum { COMPARED_BYTES = 4096 };

static char *byte_at(PitchedMemory memory, size_t offset) {
    return (char *)(memory.address + offset / memory.row_bytes * memory.pitch +
                    offset % memory.row_bytes);
}

// How many of `bytes`, starting at `offset`, lie in one row.
static size_t bytes_in_row(PitchedMemory memory, size_t offset, size_t bytes) {
    size_t left = memory.row_bytes - offset % memory.row_bytes;
    return bytes < left ? bytes : left;
}

void pitched_gather(void *packed, PitchedMemory from, size_t offset, size_t bytes) {
    for (size_t done = 0, piece; done < bytes; done += piece) {
        piece = bytes_in_row(from, offset + done, bytes - done);
        memcpy((char *)packed + done, byte_at(from, offset + done), piece);
    }
}

void pitched_scatter(PitchedMemory to, size_t offset, const void *packed, size_t bytes,
                     bool only_changes) {
    for (size_t done = 0, piece; done < bytes; done += piece) {
        piece = bytes_in_row(to, offset + done, bytes - done);
        if (only_changes && piece > COMPARED_BYTES)
            piece = COMPARED_BYTES;
        char *target = byte_at(to, offset + done);
        if (!only_changes || memcmp(target, (const char *)packed + done, piece) != 0)
            memcpy(target, (const char *)packed + done, piece);
    }
}

void pitched_move(PitchedMemory to, PitchedMemory from, size_t bytes) {
    for (size_t done = 0; done < bytes; done += to.row_bytes)
        memmove(byte_at(to, done), byte_at(from, done), to.row_bytes);
}
