// Runs some blocks ahead of their turn, with no effect on memory or on the observers.
#pragma once

#include "common/sim/exec/draft.h"
#include "common/sim/exec/run.h"
#include "common/sim/exec/tape.h"

// It points into itself, so it must stay where it is.
typedef struct {
    Launch launch; // The real one's copy, whose only observer makes the tape.
    Run run;
    Block *block;
    Tape tape;
    Draft draft;
} Rehearsal;

// It can reach only the mappings that `real` has found so far.
Rehearsal *rehearsal_new(const Run *real);
void rehearsal_free(Rehearsal *rehearsal);

// Runs the blocks from `first` up to `end`. Returns false if one did what cannot be put off: it
// printed, read the clock, waited, went wrong, signalled through global memory, or ran too long.
// The rehearsal is then of no more use.
bool rehearsal_run(Rehearsal *rehearsal, uint64_t first, uint64_t end);

// Call it when all earlier blocks have made their stores. Returns false, with nothing changed, if
// these loaded something too early. Otherwise only the playing of the tape remains.
bool rehearsal_commit(Rehearsal *rehearsal, Run *real);
