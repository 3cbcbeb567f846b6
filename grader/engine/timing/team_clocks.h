// Decides what a team's timed calls cost, from the kernel's clocks and the probe's counts.
//
// On a quiet machine the wall clock is enough. On a busy one, a thread that waits for a teammate
// looks like a thread that waits for a core, and the clocks give only a least and a greatest cost.
// The probe's critical path does not depend on the load, so it chooses between them.
// Nothing here does I/O.
#pragma once

#include "grader/check/counts.h"
#include "grader/engine/score/speed.h"

// The same rounds of the learner's program and of the reference.
typedef struct {
    const CallClocks *learner, *reference;
    int count;
    int threads; // In the team that both were given.
} TeamRounds;

typedef struct {
    // The least share of a call's CPU time that it would take with the cores to itself. It is 0 if
    // the probe saw no waiting that the clocks could have missed.
    double least_share;
    bool is_serial;    // The reference gains from a team, and this program does not.
    bool is_uncertain; // The cost is the probe's estimate, and the clocks do not confirm it.
} TeamWaiting;

// The median of the learner's CPU time, over all threads, divided by the reference's.
double team_clocks_cpu_ratio(const TeamRounds *rounds);

bool team_clocks_reference_is_parallel(const TeamRounds *rounds);

// Whether the wall clock alone shows a parallel program that earns full points.
bool team_clocks_prove_speed(const TeamRounds *rounds);

// `profile` holds the probe's counts for a call of the same size. It is empty if that run failed.
TeamWaiting team_clocks_find_waiting(const TeamRounds *rounds, const Counts *profile);
