// When the host and the device's engines are busy, in modelled seconds. Starts as {0}.
#pragma once

#include <stddef.h>

typedef enum { ENGINE_KERNELS, ENGINE_TO_DEVICE, ENGINE_TO_HOST, ENGINE_COUNT } Engine;

typedef struct {
    double start, end;
} Span;

// Separate stretches of time, in order.
typedef struct {
    Span *items;
    size_t count;
} Spans;

typedef struct {
    double host;
    double free_at[ENGINE_COUNT];
    Spans copying, working; // When any copy engine is busy, and when any engine is.
    double overlap_seconds; // Of kernels with copies, so far.
} Engines;

// Gives the engine work, after all that it has been given before. Returns when that ends.
double engines_place(Engines *engines, Engine engine, double not_before, double seconds);

// When the host and every engine will have finished.
double engines_end(const Engines *engines);

void engines_free(Engines *engines);
