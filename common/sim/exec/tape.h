// A recording of events, to be played to observers later. It cannot hold a fault.
#pragma once

#include <stddef.h>

#include "common/sim/exec/launch.h"

// Room is only reserved: it costs real memory where it is used.
enum { TAPE_BYTES = 24 << 20 };

typedef struct {
    uint8_t *bytes;
    size_t used;
    const struct Pattern **patterns; // [instruction] That of its last access, or NULL.
    int instruction_count;
} Tape;

Tape tape_new(const Kernel *kernel);
void tape_free(Tape *tape);
void tape_clear(Tape *tape);

// The first event must be an EVENT_BLOCK_START. Returns false if the tape is full.
// What Access.before points to is not copied, so it must last until the tape is played.
bool tape_record(Tape *tape, EventKind kind, const Event *event);

void tape_play(const Tape *tape, const Launch *launch, const Observer *observer);
