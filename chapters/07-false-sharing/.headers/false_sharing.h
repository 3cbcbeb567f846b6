// What the driver calls. README.md gives the task.
#pragma once

enum { BASES = 4, FACES = 6 };

// Sets totals[b] to how many of the n bases equal b. Each base is 0, 1, 2 or 3.
void count_bases(const unsigned char *bases, int n, int totals[BASES]);

// Each player rolls a die `rolls` times, with a random number generator of their own.
void roll_dice(unsigned *states, int tallies[][FACES], int players, int rolls);

// The generator is one number, its state. This gives the state after the next roll.
static inline unsigned next_state(unsigned state) {
    return state * 1664525u + 1013904223u;
}

// The face that a state shows, from 0 to 5.
static inline int face_of(unsigned state) {
    return (int)((unsigned long long)state * FACES >> 32);
}
