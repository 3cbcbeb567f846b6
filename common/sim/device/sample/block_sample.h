// Chooses the few blocks of a grid that a sampled run executes.
#pragma once

#include "common/sim/exec/interface/event.h"

enum { SAMPLE_MOST_BLOCKS = 12 };

typedef struct {
    uint64_t numbers[SAMPLE_MOST_BLOCKS]; // All different. The likeliest to show a fault is first.
    int count;
} BlockSample;

// A grid always has the same sample. A small grid's sample is all of it.
BlockSample block_sample_of(Dim3 grid);
