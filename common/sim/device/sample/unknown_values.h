// Tracks which registers of one block hold unknown values.
//
// Once blocks or copies have been skipped, memory no longer holds what it would in a full run. A
// value loaded from it is unknown, and so is anything computed from that. A warp that branches on
// an unknown value is lost: a full run might never do what the warp does next.
//
// It errs towards unknown: a register is unknown if it is so in any lane.
#pragma once

#include "common/sim/exec/interface/kernel_launch.h"

typedef struct {
    bool *registers; // [warp][register of the kernel]
    int register_count;
    LaneMask threads[BLOCK_MAX_WARPS];
    bool is_lost[BLOCK_MAX_WARPS];
} UnknownValues;

// Every register starts as known.
UnknownValues unknown_values_new(const KernelLaunch *launch);
void unknown_values_free(UnknownValues *values);

// Takes every EVENT_INSTRUCTION. Returns whether a full run would also execute this instruction, in
// the same lanes and, if it accesses memory, at the same addresses.
bool unknown_values_step(UnknownValues *values, const Event *event);

// Takes the EVENT_ACCESS of a load or an atomic whose memory is unknown.
void unknown_values_load(UnknownValues *values, const Event *event);
