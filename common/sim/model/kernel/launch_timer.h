// Times one launch, by observing it. Each warp has a clock of its own, and each register the time
// at which its value arrives. An instruction starts once its operands have arrived, even ahead of
// earlier ones, because ptxas moves independent loads up. Nothing moves across a taken branch, a
// barrier or a clock read, and no load moves above a store that might change what it reads.
#pragma once

#include "common/sim/exec/interface/kernel_launch.h"
#include "common/sim/model/kernel/memory_system.h"

typedef struct LaunchTimer LaunchTimer;

typedef struct {
    double cycles;
    double latency_cycles; // What it would take if only latency counted.
    double longest_warp_instructions;
    // Over global loads, the cycles that each was in flight; the same times its bytes; and over
    // warps, the cycles in which any was.
    double load_cycles, load_byte_cycles, loading_cycles;
} LaunchTime;

// Joins the launch's observers and becomes its clock, which starts from `first_cycle`.
LaunchTimer *launch_timer_start(KernelLaunch *launch, MemorySystem *memory, double first_cycle);

// The account of the line that is running.
LineCounts *launch_timer_line(const LaunchTimer *timer);

// Frees the stopwatch. The ledger is complete only after this.
LaunchTime launch_timer_stop(LaunchTimer *timer);
