// A profile of an OpenMP team: a timer interrupts each thread at a steady rate, asleep or not, and
// notes whose code it was in. The team's size must not change between the two calls.
#pragma once

typedef enum {
    PLACE_OPENMP,   // Waiting for work or for other threads, or handing out tasks.
    PLACE_COPYING,  // The C library, which here means memcpy, memset and malloc.
    PLACE_SOLUTION, // All else, the maths library included.
    PLACE_COUNT,
} Place;

void sampler_start(void);

// Sets each place's share of the team's time, from 0 to 1.
void sampler_stop(double shares[PLACE_COUNT]);
