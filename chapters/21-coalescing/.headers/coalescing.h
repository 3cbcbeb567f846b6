// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>

// How the rest of the program sees a particle.
typedef struct {
    float x, y, z;
    float vx, vy, vz;
    float mass, charge;
} Particle;

enum { FIELDS = 8, SPARE_PARTICLES = 32 };

#define GRAVITY 9.8f

// Every pointer leads to device memory. `store` has room for FIELDS * (n + SPARE_PARTICLES) floats,
// and only these three functions know how it is laid out.

void pack(const Particle *particles, float *store, int n);

// Moves each particle on by `seconds`: vy -= GRAVITY * seconds, and then y += vy * seconds.
void fall(float *store, int n, float seconds);

void unpack(const float *store, Particle *particles, int n);
